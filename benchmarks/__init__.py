"""Timings beside peers, and accuracy studies. Run `python -m benchmarks --help`."""
