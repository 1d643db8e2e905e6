"""Documents, and their rendering as pages, charts and workbooks."""
