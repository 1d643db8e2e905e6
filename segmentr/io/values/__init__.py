"""What a cell means. Each convention is written once, as SQL, for small tables and huge logs alike."""
