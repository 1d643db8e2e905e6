"""The classic clustering methods, as estimators that take mixed tables of any size."""
