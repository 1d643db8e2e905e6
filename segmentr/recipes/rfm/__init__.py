"""Recency, frequency and monetary value: named segments from an order log, and evidence that they predict."""

from segmentr.recipes.rfm.recipe import rfm
from segmentr.recipes.rfm.result import RFMResult

__all__ = ["RFMResult", "rfm"]
