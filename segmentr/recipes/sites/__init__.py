"""The sites recipe."""
