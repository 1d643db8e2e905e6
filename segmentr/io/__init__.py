"""Files and frames in, typed tables and a receipt out; writers."""
