"""Choosing sites: cover, median and market-share problems."""
