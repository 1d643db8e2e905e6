"""The profile recipe: traits, names and a report for segments that were made anywhere."""

from segmentr.recipes.profile.recipe import profile
from segmentr.recipes.profile.result import ProfileResult

__all__ = ["ProfileResult", "profile"]
