"""Offline maps for the site report."""
