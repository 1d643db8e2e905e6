"""Files and frames, opened as tables of untyped cells."""

from segmentr.io.sources.options import ReadOptions, Source

__all__ = ["ReadOptions", "Source"]
