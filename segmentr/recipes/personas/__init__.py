"""The personas recipe."""
