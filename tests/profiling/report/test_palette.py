from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentr.profiling.report.palette import GREY, SEGMENT_COLOURS, Palette, contrast, ink_on, mix

colours = st.binary(min_size=3, max_size=3).map(lambda channels: f"#{channels.hex()}")


def test_contrast_by_hand():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


@given(colours)
def test_text_reads_whatever_the_brand(brand):
    strong = Palette.of(brand, []).strong
    assert contrast(strong, mix(strong, 0.06)) >= 4.5
    assert contrast(ink_on(brand), brand) >= 4.5


def test_neutral_groups_are_grey_and_use_up_no_colour():
    palette = Palette.of("#000000", ["a", "noise", "b"], {"noise"})
    assert [palette.segment(name) for name in ("a", "noise", "b")] == [
        SEGMENT_COLOURS[0],
        GREY,
        SEGMENT_COLOURS[1],
    ]


# Viénot, Brettel and Mollon's projections of linear RGB.
@pytest.mark.parametrize(
    "vision",
    [
        [[0.11238, 0.88762, 0], [0.11238, 0.88762, 0], [0.00401, -0.00401, 1]],
        [[0.29275, 0.70725, 0], [0.29275, 0.70725, 0], [-0.02234, 0.02234, 1]],
    ],
    ids=["protanopia", "deuteranopia"],
)
def test_the_first_colours_stay_apart_for_colour_blind_readers(vision):
    linear = (np.array([list(bytes.fromhex(colour[1:])) for colour in SEGMENT_COLOURS[:7]]) / 255) ** 2.2
    seen = 255 * (linear @ np.transpose(vision)).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 30
