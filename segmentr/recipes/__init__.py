"""One package per recipe: its steps, its result and its report pages."""
