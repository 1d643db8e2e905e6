"""The compare recipe."""
