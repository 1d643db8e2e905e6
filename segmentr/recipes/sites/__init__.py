"""Where to open next: hotspots of demand, the best sites, what each adds and takes, and how sure that is."""

from segmentr.recipes.sites.recipe import sites
from segmentr.recipes.sites.result import SitesResult

__all__ = ["SitesResult", "sites"]
