"""Frozen models: model.json, scoring, drift and SQL."""
