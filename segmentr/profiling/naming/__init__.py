"""A marketer's words for columns, traits and segments."""
