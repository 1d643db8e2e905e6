"""What a report, its workbook and its charts hold as files."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest

import segmentr as sg


def words_of(path):
    return re.sub(r"<style>.*?</style>|<[^>]+>", " ", path.read_text(encoding="utf-8"), flags=re.S)


def test_the_same_input_and_date_give_the_same_bytes(samples, tmp_path):
    studies = {
        "rfm": lambda: sg.rfm(samples / "orders.csv"),
        "personas": lambda: sg.personas(pd.read_csv(samples / "customers.csv").head(300)),
        "sites": lambda: sg.sites(samples / "demand.csv", 2, 2),
    }
    for name, study in studies.items():
        first, second = (study().save(tmp_path / name / run, date="2025-01-31") for run in "ab")
        for file in first.iterdir():
            assert file.read_bytes() == (second / file.name).read_bytes(), file


def test_a_report_is_small_and_names_no_customer(result, tmp_path):
    path = result.report(tmp_path / "report.html")
    assert path.stat().st_size < 1_500_000
    assert not re.search(r"\bC\d{5}\b|https?://", path.read_text(encoding="utf-8"))
    assert not re.search(r"\b(nan|inf|NaT)\b|[{}]", words_of(path))


def test_in_chinese_no_sentence_of_ours_stays_english(result, tmp_path):
    words = words_of(result.report(tmp_path / "report.html", lang="zh"))
    assert not re.search(r"\b(the|and|with|customers|segments?|demand)\b(?!\.csv)", words)


def test_the_tables_get_the_reports_chinese_names_beside_the_models(results, tmp_path):
    table = pd.read_csv(results["rfm"].save(tmp_path, lang="zh") / "customers.csv")
    assert set(table.loc[table["segment"] == "Champions", "segment_zh"]) == {"核心客户"}


def test_the_workbook_has_the_figures_behind_every_chart(result, tmp_path):
    book = openpyxl.load_workbook(result.save(tmp_path) / "workbook.xlsx", read_only=True)
    titles = {row[1]: row[0] for row in book["contents"].iter_rows(min_row=5, values_only=True)}
    for chart in result.charts().values():
        assert chart.canvas.wording.text(chart.figure.title) in titles
    name, chart = next(iter(result.charts().items()))
    assert book[name].max_row - 4 == len(chart.table)


def test_text_is_never_a_formula_in_the_workbook(tmp_path):
    table = pd.DataFrame({"=head": ["=1+1", "{=A1}"] * 20, "spend": range(40), "group": ["=a", "@b"] * 20})
    book = openpyxl.load_workbook(sg.profile(table, "group").save(tmp_path) / "workbook.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert "=a" in {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_a_chart_is_saved_for_a_slide_and_a_result_shows_itself(results, tmp_path):
    chart = results["rfm"].charts(lang="zh")["revenue_by_segment"]
    assert chart.save(tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "核心客户" in "".join(ElementTree.parse(chart.save(tmp_path / "a.svg")).getroot().itertext())
    assert "Champions" in results["rfm"]._repr_html_()
    assert "Champions" in repr(results["rfm"])


def test_a_clients_own_file_sets_the_look_and_leaves_sections_out(results, tmp_path):
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (tmp_path / "own").mkdir()
    (tmp_path / "own/custom.css").write_text("h1 { color: teal }")
    (tmp_path / "client.toml").write_text(
        'client = "Weinhaus"\nlogo = "logo.svg"\ncurrency = "EUR"\nlocale = "de_DE"\n'
        'omit = ["cohorts"]\ntemplates = "own"'
    )
    page = results["rfm"].report(tmp_path / "r.html", config=tmp_path / "client.toml").read_text("utf-8")
    assert base64.b64encode((tmp_path / "logo.svg").read_bytes()).decode() in page
    assert f"{len(results['rfm'].customers):,}".replace(",", ".") in page
    assert all(part in page for part in ("Weinhaus", "\xa0€", "color: teal", 'id="migration"'))
    assert 'id="cohorts"' not in page


def test_no_currency_is_assumed(result, tmp_path):
    assert not re.search("[$€£¥]", words_of(result.report(tmp_path / "report.html")))


def test_a_group_too_small_to_be_anonymous_shows_no_figures(tmp_path):
    table = pd.DataFrame(
        {"spend": [*range(100, 140), 987_654, 987_654], "tier": ["a1", "b2"] * 20 + ["zz"] * 2}
    )
    words = words_of(sg.profile(table, "tier", value="spend").report(tmp_path / "report.html"))
    assert "987,654" not in words
    assert "zz" not in words


def few_orders(customers, days, each=1):
    ids = np.arange(customers).repeat(each)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(ids)) % days, "D")
    return pd.DataFrame({"customer": ids, "date": dates, "amount": 10.0})


THIN = {
    "one customer": lambda: sg.rfm(few_orders(1, 1)),
    "one day": lambda: sg.rfm(few_orders(40, 1)),
    "a month": lambda: sg.rfm(few_orders(40, 30, 3)),
    "nobody returns": lambda: sg.rfm(few_orders(400, 400)),
    "one rule": lambda: sg.rfm(few_orders(60, 200, 4), rules={"All": "r >= 1"}),
    "ready table": lambda: sg.rfm(pd.DataFrame({"recency": range(30), "frequency": 2, "monetary": 5.0})),
    "noise": lambda: sg.personas(
        pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3))).add_prefix("x")
    ),
    "six rows": lambda: sg.personas(pd.DataFrame({"x": [1, 2, 3, 10, 11, 12], "c": list("aaabbb")})),
    "one segment": lambda: sg.profile(pd.DataFrame({"age": range(20, 60)}), ["All"] * 40),
    "ten rows": lambda: sg.compare(pd.DataFrame({"x": [1, 2, 3, 4, 5, 21, 22, 23, 24, 25.5]})),
    "one point": lambda: sg.sites(pd.DataFrame({"lat": [48.1], "lon": [11.5]}), 1, 1),
}


@pytest.mark.filterwarnings("ignore:The log is short")
@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("case", THIN)
def test_thin_data_still_gives_a_whole_and_grammatical_report(case, lang, tmp_path):
    words = " ".join(words_of(THIN[case]().save(tmp_path, lang=lang) / "report.html").split())
    assert not re.search(
        r"\b(nan|inf|NaT)\b|[{}]|(?<![\d,.–] )(?<![\d,.–])\b1 (days|customers|segments|sites)", words
    )
