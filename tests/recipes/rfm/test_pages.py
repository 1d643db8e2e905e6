import html
import re

import pandas as pd
import pytest

import segmentr as sg
from segmentr.messages import Wording
from segmentr.profiling.report.document import Figure


def headings(result):
    return {section.key: str(section.heading) for section in result.document().sections}


def test_headings_state_the_results_own_figures(result):
    said, words, champions = headings(result), Wording(), result.segments.loc["Champions"]
    assert list(said) == [
        "summary", "revenue", "grid", "segments", "backtest", "forecast", "migration", "cohorts", "method",
    ]  # fmt: skip
    assert (
        said["summary"] == f"{champions.share:.0%} of customers bring {champions.value_share:.0%} of revenue"
    )
    spend = result.customers["monetary"]
    assert f"{spend.nlargest(len(spend) // 5).sum() / spend.sum():.0%}" in said["revenue"]
    assert words.short_money(result.forecast()["expected_spend"].sum()) in said["forecast"]
    assert said["backtest"] == "The segments predict who buys again"


def test_segments_that_predict_nothing_are_not_said_to(orders):
    clockwork = orders(
        *((who, f"2023-{month:02}-01", 10 + who) for who in range(60) for month in range(1, 13))
    )
    assert headings(sg.rfm(clockwork))["backtest"] == "The segments did not predict who buys again"


def test_one_segment_and_a_short_history_claim_nothing(orders):
    result = sg.rfm(orders(*((who, "2024-01-01", 10) for who in range(20))))
    assert headings(result)["summary"] == "No segment spends much more than the average customer"
    assert not {"backtest", "forecast", "migration", "cohorts"} & set(headings(result))
    assert "too short" in str(result.document().sections[0].blocks[1].text)


def test_a_handful_of_customers_show_no_figures(orders):
    result = sg.rfm(orders(("a", "2023-01-01", 123), ("a", "2023-09-01", 4321), ("b", "2023-12-01", 77)))
    assert not [each for each in result.document().exhibits() if isinstance(each, Figure)]
    assert "4,444" not in result.summary()


def test_the_saved_folder_holds_no_id_outside_the_customer_list(log, tmp_path):
    name = "<b>{{ 7 }} {x}"
    result = sg.rfm(log.assign(customer="secret-" + log["customer"]), rules={name: "m == 5", "Rest": "m < 5"})
    folder = result.save(tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert "secret-" not in page + (tmp_path / "out/model.json").read_text()
    assert name not in page
    assert name in html.unescape(page)
    assert not re.search(r"\bnan\b", re.sub("<[^>]*>", " ", page))
    saved = pd.read_csv(folder / "customers.csv", index_col=0)
    assert saved["expected_spend"].tolist() == pytest.approx(
        result.forecast()["expected_spend"].tolist(), abs=0.01
    )
