import json
import warnings
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

import segmentr as sg
from segmentr.scoring.drift import DriftWarning

STORED = Path(__file__).parent / "fixtures" / "personas_v1.json"
AWKWARD = 'Tier "x"; --'


def customers(seed, rows=400):
    """Three groups, in every kind of column, with gaps."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=rows)
    hazy = np.where(rng.random(rows) < 0.7, groups, rng.integers(3, size=rows))
    table = pd.DataFrame(
        {
            "spend": rng.lognormal(2 + groups, 0.6).round(2),
            "balance": rng.lognormal(5 - groups, 1) - 5,
            "pdays": np.where(rng.random(rows) < 0.3, -1, rng.integers(100, size=rows)),
            "year_birth": 1950 + 12 * groups + rng.integers(15, size=rows),
            "joined": pd.Timestamp("2024-01-01") - pd.to_timedelta(rng.integers(900, size=rows), unit="D"),
            "loyal": hazy == 0,
            "region": hazy + 10,
            "band": np.array(["low", "medium", "high"])[np.maximum(groups, rng.integers(2, size=rows))],
            AWKWARD: np.array(["O'Neil", "Émile", "金卡\\"])[np.minimum(groups, rng.integers(1, 3, rows))],
        }
    )
    for name in ("spend", "joined", "region", "band", AWKWARD):
        table[name] = table[name].mask(rng.random(rows) < 0.1)
    return table.assign(id=[f"C{at:04}" for at in range(rows)])


@pytest.fixture(scope="module")
def fitted():
    table = customers(0)
    table.loc[0, AWKWARD] = "Zanzibar"
    return table, sg.personas(table, k=3)


@pytest.fixture(scope="module", params=["auto", "kmedoids"])
def model(request, fitted):
    table, result = fitted
    result = result if request.param == "auto" else sg.personas(table, k=3, algorithm=request.param)
    return result.rename({result.segments.index[0]: 'It\'s 100% "ours"'}).model


def test_a_saved_model_repeats_the_fit_without_a_warning(fitted, tmp_path):
    table, result = fitted
    (tmp_path / "model.json").write_text(result.model.to_json(), encoding="utf-8")
    assert sg.load(tmp_path) == result.model
    with warnings.catch_warnings(action="error", category=DriftWarning):
        pd.testing.assert_frame_equal(sg.load(tmp_path).score(table), result.customers)
        assert result.model.score(customers(1)).attrs["drift"] == ()


def test_the_file_holds_no_id_and_no_rare_word(fitted):
    text = fitted[1].model.to_json()
    assert "C0" not in text
    assert "Zanzibar" not in text


def test_one_row_at_a_time_equals_a_batch(fitted):
    model, new = fitted[1].model, customers(2, 8)
    alone = [model.score(new.iloc[[at], ::-1])["segment"].item() for at in range(8)]
    assert alone == model.score(new)["segment"].tolist()


def test_an_unseen_category_is_reported_and_counts_as_missing(fitted):
    model, new = fitted[1].model, customers(2, 8)
    with pytest.warns(DriftWarning, match="8 rows.*region.*77"):
        scored = model.score(new.assign(region=77))
    with warnings.catch_warnings(action="ignore"):
        assert scored["margin"].equals(model.score(new.assign(region=np.nan))["margin"])


def test_a_shifted_column_is_flagged(fitted):
    new = customers(1)
    with pytest.warns(DriftWarning, match="spend"):
        fitted[1].model.score(new.assign(spend=new["spend"] * 4))
    with pytest.warns(DriftWarning, match="joined"):
        fitted[1].model.score(new, as_of="2026-01-01")


def test_a_missing_column_is_named(fitted):
    with pytest.raises(sg.InputError, match="spend"):
        fitted[1].model.score(customers(1).drop(columns="spend"))


@pytest.fixture
def untidy():
    table = customers(3)
    table.loc[:5, "band"] = [" LOW", "High ", "new", None, "MEDIUM", "low"]
    table.loc[:1, ["spend", "balance"]] = [[1e12, -1e9], [0, 0]]
    return table


@pytest.mark.filterwarnings("ignore::segmentr.scoring.drift.DriftWarning")
def test_duckdb_gives_the_same_segments(model, untidy):
    with duckdb.connect() as connection:
        connection.register("customers", untidy)
        found = connection.sql(model.to_sql(as_of="2024-03-01")).df()
    assert list(found.columns) == [*untidy.columns, "segment"]
    assert found["segment"].tolist() == model.score(untidy, as_of="2024-03-01")["segment"].tolist()


@pytest.mark.filterwarnings("ignore::segmentr.scoring.drift.DriftWarning")
def test_postgres_gives_the_same_segments(model, untidy, postgres):
    postgres.execute(
        "CREATE TEMP TABLE people (spend numeric, balance float8, pdays int, year_birth int,"
        ' joined timestamp, loyal bool, region float8, band text, "Tier ""x""; --" text, id text)'
    )
    with postgres.cursor().copy("COPY people FROM STDIN") as copy:
        for row in untidy.astype(object).where(untidy.notna(), None).itertuples(index=False):
            copy.write_row(row)
    query = model.to_sql("postgres", "people")
    found = postgres.execute(f"SELECT segment FROM ({query}) AS scored ORDER BY id").fetchall()
    postgres.execute("DROP TABLE people")
    assert [name for (name,) in found] == model.score(untidy)["segment"].tolist()


def test_a_stored_model_still_tells_its_groups_apart():
    model = sg.load(STORED)
    typical = customers(0).sort_values("year_birth").iloc[[5, 200, -5]]
    assert sorted(model.score(typical)["segment"]) == sorted(each.name for each in model.segments)


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model["segments"].pop(),
        lambda model: model["space"]["axes"].pop(),
        lambda model: model["prototypes"]["numbers"][0]["centres"].pop(),
        lambda model: model["space"]["axes"][1]["scale"].update(spread=0),
        lambda model: model["spreads"][0].pop(),
    ],
)
def test_a_damaged_model_is_refused(damage, tmp_path):
    content = json.loads(STORED.read_text(encoding="utf-8"))
    damage(content["model"])
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(sg.InputError, match="damaged"):
        sg.load(tmp_path)
