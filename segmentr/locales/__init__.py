"""Message catalogues: one gettext file for each language."""
