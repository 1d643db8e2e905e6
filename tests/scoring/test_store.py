from pathlib import Path

import pandas as pd
import pytest

import segmentr as sg

STORED = Path(__file__).parent / "fixtures/rfm_v1.json"


def test_a_stored_model_still_scores_by_its_own_rules():
    rows = [("lapsed", "2023-01-01", 900), ("gone", "2025-03-01", 20), ("new", "2025-12-20", 20)]
    rows += [("best", f"2025-{month:02}-28", 100) for month in range(1, 13)]
    scored = sg.load(STORED).score(pd.DataFrame(rows, columns=["customer_id", "order_date", "amount"]))
    assert scored["segment"].to_dict() == {
        "best": "Champions",
        "gone": "Lost",
        "lapsed": "Lapsed",
        "new": "New",
    }
    assert scored.loc["best", ["r", "f", "m"]].tolist() == [5, 5, 5]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1, 2]", "damaged"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer segmentr"),
        (lambda text: text.replace('"kind": "rfm"', '"kind": "os"'), "kind 'os'"),
        (lambda text: text.replace("segmentr-model", "other"), "format is 'other'"),
        (lambda text: text.replace('"tenure"', '"age"'), "measure"),
        (lambda text: text.replace('"Champions"', '"Best"', 1), "'Champions' is not listed"),
        (lambda text: text.replace('"edges": [', '"edges": [1e9,', 1), "histogram"),
        (lambda text: text.replace('"window_days": ', '"window_days": -'), "window"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, damage, cause):
    (tmp_path / "model.json").write_text(damage(STORED.read_text()))
    with pytest.raises(sg.InputError, match=cause):
        sg.load(tmp_path / "model.json")


def test_a_folder_a_byte_order_mark_and_a_missing_file(tmp_path):
    with pytest.raises(sg.InputError, match="Cannot read"):
        sg.load(tmp_path)
    (tmp_path / "model.json").write_text(STORED.read_text(), "utf-8-sig")
    assert sg.load(tmp_path) == sg.load(STORED)
