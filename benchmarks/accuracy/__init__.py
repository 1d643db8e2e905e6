"""Accuracy studies; run each with `python -m benchmarks.accuracy.<name>`."""
