"""The profile recipe."""
