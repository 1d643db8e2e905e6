"""The rfm recipe."""
