"""One result of each recipe, and a real browser to read their reports in."""

import shutil

import pandas as pd
import pytest

import segmentr as sg

RECIPES = ("rfm", "personas", "sites", "profile", "compare")


@pytest.fixture(scope="session")
def results(samples):
    customers = pd.read_csv(samples / "customers.csv").head(1200)
    rfm = sg.rfm(samples / "orders.csv")
    demand = pd.read_csv(samples / "demand.csv").join(rfm.customers["segment"], on="customer_id")
    rivals = pd.DataFrame({"name": ["Rival"], "lat": [51.46], "lon": [-0.14]})
    return {
        "rfm": rfm,
        "personas": sg.personas(customers, value="wine_spend"),
        "sites": sg.sites(
            demand,
            3,
            1.5,
            weight="spend",
            id="customer_id",
            segment="segment",
            existing=samples / "stores.csv",
            competitors=rivals,
        ),
        "profile": sg.profile(samples / "customers.csv", rfm.customers, value="monetary"),
        "compare": sg.compare(customers.head(500)),
    }


@pytest.fixture(params=RECIPES)
def result(request, results):
    return results[request.param]


@pytest.fixture(scope="module")
def browser(require):
    chromium = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        running = driver.chromium.launch(executable_path=chromium, args=quiet)
        yield running
        running.close()


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report, and fails the test if the page asks for anything or reports an error."""
    trouble, pages = [], []

    def open_report(result, width=1280, **options):
        path = result.report(tmp_path / "report.html", **options)
        pages.append(page := browser.new_page(viewport={"width": width, "height": 900}))
        page.on(
            "request", lambda sent: sent.url.startswith(("data:", path.as_uri())) or trouble.append(sent.url)
        )
        page.on("console", lambda said: said.type == "error" and trouble.append(said.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.goto(path.as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert trouble == []
