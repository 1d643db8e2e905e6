from itertools import combinations

import numpy as np
import pytest

from segmentr.profiling.report.labels import Box, place, text_width, wrap


def test_overlap_by_hand():
    assert Box(0, 0, 10, 10).overlap(Box(8, 0, 10, 4)) == 2 * 4
    assert Box(0, 0, 10, 10).overlap(Box(10, 0, 10, 10)) == 0


@pytest.mark.parametrize(
    "text", ["High-income wine buyers, no kids at home", "高收入且没有孩子的葡萄酒买家" * 2, "x" * 60]
)
def test_wrapping_keeps_every_letter_within_the_width(text):
    wrapped = wrap(text, 120)
    assert "".join(wrapped.split()) == "".join(text.split())
    assert text_width(wrapped) <= 120 * 1.05


@pytest.mark.parametrize("seed", range(5))
def test_labels_of_crowded_marks_stay_apart_and_inside(seed):
    marks = [Box(x, y, 12, 12) for x, y in np.random.default_rng(seed).normal(150, 15, (15, 2))]
    boxes = place([f"Segment number {n}" for n in range(15)], marks, (340, 360))
    assert all(box.inside(340, 360) for box in boxes)
    assert not any(a.overlap(b) for a, b in combinations(boxes, 2))
    assert not any(box.overlap(mark) for box in boxes for mark in marks)
