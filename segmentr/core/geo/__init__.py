"""Geometry and density on the sphere."""
