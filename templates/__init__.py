"""Jinja2 pages, macros and CSS for every report."""
