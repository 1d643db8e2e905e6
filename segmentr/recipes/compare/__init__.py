"""The compare recipe: several algorithms on one table, how far they agree, and the groups that they share."""

from segmentr.recipes.compare.recipe import compare
from segmentr.recipes.compare.result import CompareResult

__all__ = ["CompareResult", "compare"]
