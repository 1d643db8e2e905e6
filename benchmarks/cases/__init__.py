"""What is timed: one module for each area."""
