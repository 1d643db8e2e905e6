from datetime import date

import numpy as np
import pytest

from segmentr.io.orders.dates import believable_span

YEAR = list(range(365))


@pytest.mark.parametrize(
    ("days", "span"),
    [
        pytest.param([0, 60], (0, 60), id="two months apart"),
        pytest.param([0, 400, 1500], (0, 1500), id="a thin log"),
        pytest.param([0, 10, 27_000], (0, 10), id="a placeholder in a tiny log"),
        pytest.param([*YEAR, 700], (0, 364), id="a mistyped year"),
        pytest.param([*YEAR, 700, 27_000], (0, 364), id="two strays"),
        pytest.param([*YEAR, *range(600, 630)], (0, 629), id="reopened after a closure"),
        pytest.param([*range(120), *range(365, 485), 730], (0, 730), id="a new season's first order"),
        pytest.param([-45_000, *YEAR], (0, 364), id="1900"),
        pytest.param([-500, *YEAR], (-500, 364), id="a slow start"),
    ],
)
def test_believable_span(days, span):
    assert believable_span(np.array(days), np.ones(len(days), int)) == span


@pytest.mark.parametrize("as_of", [None, "2024-03-01"])
def test_a_stray_date_does_not_make_everyone_lapsed(read, figures, aside, as_of):
    log = read("customer,date,amount", "a,2024-02-01,1", "b,2099-01-01,2", "b,2024-03-01,3", as_of=as_of)
    assert log.as_of == date(2024, 3, 1)
    assert figures(log) == {"a": (29, 1, 1), "b": (0, 1, 3)}
    assert aside(log) == {"stray_date": (1, 2, (3,))}


def test_a_given_as_of_makes_late_rows_count(read, figures):
    log = read("customer,date,amount", "a,2004-02-01,1", "a,2024-02-01,2", as_of="2024-02-01")
    assert figures(log) == {"a": (0, 2, 3)}
