"""What each column of a customer table is, and its frozen transform."""
