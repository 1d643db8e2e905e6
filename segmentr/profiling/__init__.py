"""From labels to traits, names and findings."""
