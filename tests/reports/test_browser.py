"""Every report as its reader meets it, in headless Chromium."""

import re

import numpy as np
import pandas as pd
import pytest

import segmentr as sg

# Pairs of a chart's visible labels that overlap, and labels that its edge cuts off.
CLASHES = """() => [...document.querySelectorAll("svg")].filter(svg => svg.checkVisibility()).flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text:not([stroke])")]
        .filter(text => text.textContent.trim() && text.getAttribute("opacity") !== "0")
        .map(text => [text.textContent, text.getBoundingClientRect()]);
    const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
    return labels.flatMap(([words, box], at) => [
        ...(box.left < frame.left - 2 || box.right > frame.right + 2 ? [[words, "the edge"]] : []),
        ...labels.slice(at + 1)
            .filter(([, other]) => shared(box, other, "left", "right") > 2)
            .filter(([, other]) => shared(box, other, "top", "bottom") > 5)
            .map(([others]) => [words, others]),
    ]);
})"""
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
HOSTILE = """<img src=x onerror=alert(1)>"'{{7*7}}{%x%}{a}</svg>&amp;"""


def assert_tidy(page):
    assert page.evaluate(CLASHES) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate(SIDEWAYS) == 0
    assert page.evaluate(CLASHES) == []


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_report_is_accessible_and_tidy_on_a_desk_and_a_phone(opened, result, lang):
    from axe_playwright_python.sync_playwright import Axe

    page = opened(result, lang=lang, currency="EUR", client="Client", brand_color="#ffcc00")
    violations = Axe().run(page).response["violations"]
    serious = [
        (each["id"], each["nodes"][0]["html"])
        for each in violations
        if each["impact"] in ("serious", "critical")
    ]
    assert serious == []
    assert page.locator("script").count() == 0
    assert page.locator("figure").count() == page.locator("figure [role=img][aria-label]").count() > 0
    assert page.locator("nav a").count() == page.locator("main section").count()
    assert_tidy(page)


def test_fifteen_long_names_and_sixty_columns_stay_tidy(opened):
    rng = np.random.default_rng(0)
    groups = rng.integers(15, size=1500)
    table = pd.DataFrame(rng.normal(10, 2, (15, 60))[groups] + rng.normal(size=(1500, 60)))
    table.columns = [f"a rather long description of measure number {at}" for at in range(60)]
    names = np.array(
        [f"Long-standing premium customers of region {at} 华东地区高价值客户" for at in range(15)]
    )
    assert_tidy(opened(sg.profile(table, names[groups], value=table.columns[0])))


def hostile_results(samples):
    table = pd.read_csv(samples / "customers.csv").head(400)
    table = table.rename(columns={"income": f"income {HOSTILE}"}).replace({"Owner": HOSTILE})
    stores = pd.read_csv(samples / "stores.csv").assign(name=HOSTILE)
    demand = pd.read_csv(samples / "demand.csv").assign(kind=HOSTILE)
    return {
        "rfm": lambda: sg.rfm(samples / "orders.csv", rules={HOSTILE: "r >= 4", "Rest": "r < 4"}),
        "personas": lambda: (found := sg.personas(table, k=3)).rename({found.segments.index[0]: HOSTILE}),
        "profile": lambda: sg.profile(table, "home"),
        "compare": lambda: sg.compare(table, {HOSTILE: "kmeans", "other": "ward"}, 3),
        "sites": lambda: sg.sites(demand, 2, 4, existing=stores, segment="kind"),
    }


@pytest.mark.parametrize("recipe", ["rfm", "personas", "profile", "compare", "sites"])
def test_markup_in_a_users_text_comes_out_as_text(opened, samples, recipe):
    page = opened(hostile_results(samples)[recipe](), title=HOSTILE, client=HOSTILE, author=HOSTILE)
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert HOSTILE in page.inner_text("main")
    assert page.locator("img").count() == 0


def figures(text):
    return [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def test_the_rfm_prose_equals_the_result(opened, results):
    result = results["rfm"]
    page, best = opened(result), result.customers.query("segment == 'Champions'")
    shares = [len(best) / len(result.customers), best["monetary"].sum() / result.customers["monetary"].sum()]
    assert figures(page.inner_text("#summary h2")) == [round(100 * share) for share in shares]
    top = result.customers["monetary"].nlargest(len(result.customers) // 5).sum()
    assert figures(page.inner_text("#revenue h2")) == [round(100 * top / result.customers["monetary"].sum())]
    expected = result.forecast()["expected_spend"].sum()
    assert figures(page.inner_text("#forecast h2")) == [round(expected / 1000), 90]
    assert figures(page.inner_text("#method h2")) == [result.receipt.rows_used, result.receipt.rows_read]


def test_the_personas_prose_equals_the_result(opened, results):
    result = results["personas"]
    name, _, rest = opened(result).inner_text("#summary h2").partition(": ")
    is_in = result.customers["segment"] == name
    wine = result.customers["wine_spend"]
    assert figures(rest) == [round(100 * is_in.mean()), round(100 * wine[is_in].sum() / wine.sum())]


def test_the_sites_prose_equals_the_result(opened, results):
    result = results["sites"]
    page = opened(result)
    shares = [round(100 * share) for share in (result.coverage_before, result.coverage)]
    assert figures(page.inner_text("#summary h2")) == [3, 1.5, *shares]
    assert figures(page.inner_text("#summary .stats > div:nth-child(3) .value")) == [
        round(result.sites["new_demand"].sum())
    ]
