"""An order log, on any engine, reduced to purchases per customer."""
