"""The colours of a report: one for each segment, and tints of the brand's for everything else."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

INK = "#1b2430"
MUTED = "#586372"
RULE = "#dfe3e8"
GREY = "#a7afb9"
WHITE = "#ffffff"
DEFAULT_BRAND = "#14507a"
#: The other end of a two-sided scale, and the mark that must stand out from the brand's colour.
ACCENT = "#c8500f"

# Okabe and Ito's colours, then Paul Tol's: both sets were made for colour-blind readers.
# Past the first eight no palette is enough by itself, so every chart also names its segments.
SEGMENT_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#332288", "#56b4e9", "#d55e00", "#999933",
    "#882255", "#44aa99", "#ddcc77", "#225522", "#aa4499", "#bbccee", "#663333",
)  # fmt: skip

#: Of the same colours, for ten segments that run from thriving through slipping to gone.
HEALTH_COLOURS = (
    "#332288", "#0072b2", "#009e73", "#56b4e9", "#e69f00",
    "#ddcc77", "#d55e00", "#cc79a7", "#882255", "#663333",
)  # fmt: skip
# WCAG 2's least contrast for body text is 4.5; the margin lets it stand on a light tint too.
READABLE_CONTRAST = 5.5


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def mix(colour: str, strength: float, base: str = WHITE) -> str:
    """`base` at strength 0, `colour` at 1."""
    pairs = zip(_channels(base), _channels(colour), strict=True)
    return "#" + bytes(round(low + (high - low) * strength) for low, high in pairs).hex()


def contrast(first: str, second: str) -> float:
    """WCAG 2's contrast ratio, from 1 to 21."""

    def luminance(colour: str) -> float:
        shares = [channel / 255 for channel in _channels(colour)]
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    dark, light = sorted((luminance(first), luminance(second)))
    return (light + 0.05) / (dark + 0.05)


def ink_on(background: str) -> str:
    """Black or white, whichever reads better."""
    return max("#000000", WHITE, key=lambda ink: contrast(ink, background))


@dataclass(frozen=True)
class Palette:
    """`brand` is the client's colour as given; `strong` is that colour, darkened until text in it reads."""

    brand: str
    strong: str
    segments: Mapping[str, str]

    @classmethod
    def of(
        cls,
        brand: str,
        segments: Iterable[str],
        neutral: Iterable[str] = (),
        colours: Sequence[str] = SEGMENT_COLOURS,
    ) -> Palette:
        shades = (mix("#000000", step / 20, brand) for step in range(21))
        strong = next(shade for shade in shades if contrast(shade, WHITE) >= READABLE_CONTRAST)
        coloured = [name for name in segments if name not in neutral]
        return cls(brand, strong, dict(zip(coloured, cycle(colours))))

    def segment(self, name: str) -> str:
        return self.segments.get(name, GREY)
