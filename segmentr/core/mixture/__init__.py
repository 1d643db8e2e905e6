"""Prototypes that learn how much each column matters to each cluster: a mixture for mixed types."""
