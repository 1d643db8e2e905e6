import inspect
import os
import subprocess
import sys

import pandas as pd
import pytest

import segmentr as sg
from segmentr import flags
from segmentr.cli import main
from segmentr.io.sources import ReadOptions
from segmentr.profiling.report.style import ReportOptions


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run the command in an empty folder; give its exit code and what it printed."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return call


@pytest.mark.parametrize("recipe", ["rfm", "personas", "sites", "profile", "compare"])
def test_every_keyword_has_its_option(recipe):
    keywords = set(list(inspect.signature(getattr(sg, recipe)).parameters)[1:-1])
    own = {"labels"} if recipe == "profile" else set()
    assert set(getattr(flags, recipe.upper())) | own == keywords


def test_reading_and_report_keywords_have_their_options():
    assert set(flags.READING) == set(ReadOptions.__annotations__)
    assert {name.removeprefix("report_") for name in flags.REPORT} == set(ReportOptions.__annotations__)


def test_rfm_then_score_then_profile(run, samples, tmp_path):
    code, out, err = run("rfm", samples / "orders.csv", "--recency-edges", "30,60,90", "--currency", "eur")
    assert (code, err) == (0, "")
    assert "rows read" in out
    assert "€" in out
    saved = tmp_path / "orders-rfm"
    assert {"report.html", "workbook.xlsx", "customers.csv", "model.json"} <= {
        f.name for f in saved.iterdir()
    }
    fitted = pd.read_csv(saved / "customers.csv")
    assert fitted["r"].max() == 4

    assert run("score", saved, samples / "orders.csv", "--out", "again")[0] == 0
    pd.testing.assert_frame_equal(
        pd.read_csv("again/customers.csv"), fitted.drop(columns=["p_buy", "expected_spend"])
    )

    code, out, _ = run("profile", samples / "customers.csv", "--labels", saved / "customers.csv")
    assert code == 0
    assert "Champions" in out


def test_the_demo_makes_three_reports_from_its_own_samples(run, tmp_path):
    code, out, _ = run("demo")
    reports = [line.split()[1] for line in out.splitlines()[:3]]
    assert code == 0
    assert sorted(tmp_path / report for report in reports) == sorted(tmp_path.glob("*/*/report.html"))
    assert run(*out.rpartition("Try: segmentr")[2].split())[0] == 0


def test_where_keeps_any_of_a_columns_values(run, samples):
    options = ["--where", "channel=App", "--where", "channel=store", "--k", "3", "--features", "age,income"]
    assert run("personas", samples / "customers.csv", *options, "--out", "out")[0] == 0
    customers = pd.read_csv("out/customers.csv")
    assert set(customers["channel"]) == {"App", "Store"}
    assert customers["segment"].nunique() == 3


def test_the_input_is_never_overwritten(run, samples, tmp_path):
    original = (samples / "orders.csv").read_bytes()
    (tmp_path / "customers.csv").write_bytes(original)
    sg.rfm("customers.csv").save("fit")
    for command in (["rfm"], ["score", "fit"]):
        code, _, err = run(*command, "customers.csv", "--out", ".")
        assert code == 2
        assert "is an input" in err
    assert (tmp_path / "customers.csv").read_bytes() == original
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rfm", "absent.csv"], "absent.csv"),
        (["rfm", "in.csv"], "--date-order"),
        (["rfm", "in.csv", "--where", "paid"], "NAME=VALUE"),
        (["rfm", "in.csv", "--lang", "xx"], "language"),
        (["sites", "in.csv", "--n-sites", "many"], "--n-sites"),
        (["score", "in.csv", "in.csv"], "not a segmentr model"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(run, tmp_path, arguments, cause):
    (tmp_path / "in.csv").write_text("customer,date,amount\na,03/04/2024,1\nb,05/06/2024,2\n")
    code, out, err = run(*arguments)
    assert (code, out) == (2, "")
    assert cause in err
    assert [file.name for file in tmp_path.iterdir()] == ["in.csv"]


def loaded_by(code, folder):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=folder, check=True
    )
    return set(ran.stderr.split())


def test_help_loads_no_data_library(tmp_path):
    assert not loaded_by("from segmentr.cli import main; main(['rfm', '--help'])", tmp_path) & {
        "pandas",
        "numpy",
    }


def test_rfm_by_rules_loads_no_heavy_library(samples, tmp_path):
    loaded = loaded_by(f"import segmentr; segmentr.rfm({str(samples / 'orders.csv')!r}).save('.')", tmp_path)
    assert "duckdb" in loaded
    assert not loaded & {"numba", "geopandas", "sklearn"}


def test_a_terminal_is_shown_progress_and_told_of_compilation(tmp_path):
    script = (
        "from segmentr.io.progress import progress; from segmentr.core import gower_matrix\n"
        "with progress('Measuring'): gower_matrix([[1.0], [2.0]])"
    )
    cold = os.environ | {
        "NUMBA_CACHE_DIR": str(tmp_path),
        "TTY_COMPATIBLE": "1",
        "TTY_INTERACTIVE": "1",
        "TERM": "xterm",
    }
    shown = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=cold, check=True
    ).stderr
    assert "Measuring" in shown
    assert "Compiling" in shown
