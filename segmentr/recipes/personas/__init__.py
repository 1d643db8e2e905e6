"""Named segments of a customer table, with an honest verdict on them."""

from segmentr.recipes.personas.recipe import personas
from segmentr.recipes.personas.result import Personas

__all__ = ["Personas", "personas"]
