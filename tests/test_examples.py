"""Each example runs, and finds what it says it does."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run an example as a script in an empty folder, and give its names."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["example"])
    return lambda name: runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")


def test_bots_are_noise_or_tight_bursts(run):
    names = run("bot_traffic")
    sessions = names["sessions"]
    is_right = names["judge"](sessions) == sessions["truth"]
    assert (is_right.groupby(sessions["truth"]).mean() > 0.95).all()


def test_lookalikes_are_far_likelier_to_be_big_buyers(run):
    shares = run("lookalike_audience")["trial"]()
    assert shares["audience"] > 3 * shares["all prospects"]


def test_a_picture_is_painted_in_six_colours_near_its_own(run):
    names = run("image_colours")
    picture, painted = names["picture"], names["painted"]
    assert len(np.unique(painted @ [65536, 256, 1])) == 6
    assert np.abs(picture - painted.astype(int)).mean() < 15
    assert Path("segmented.png").is_file()


def test_reviews_fall_into_their_three_topics(run):
    names = run("review_topics")
    found = names["topics"](names["REVIEWS"], 3)["topic"]
    assert pd.factorize(found)[0].tolist() == [0] * 5 + [1] * 5 + [2] * 5
    assert "battery" in found[5]


def test_variants_of_an_address_share_its_fullest_form(run):
    names = run("chinese_addresses")
    addresses = names["ADDRESSES"]
    standard = names["standardise"](addresses)["standard"]
    assert standard.tolist() == [addresses[0]] * 3 + [addresses[3]] * 2 + [addresses[5]] * 3


def test_addresses_are_matched_better_than_by_plain_character_grams(run, data):
    hits = run("chinese_addresses")["same_address_first"](data / "addresses/ccks2021_part1.jsonl.gz")
    assert len(hits) == 972
    assert min(hits.mean(), hits[1::2].mean()) > 0.584


def test_an_order_log_leads_through_personas_to_sites(run):
    results = run("orders_to_sites")["results"]
    expected = results["rfm"].forecast()["expected_spend"].sum()
    assert results["sites"].total_demand == pytest.approx(expected)
    assert set(results["sites"].mix["segment"]) == set(results["personas"].segments.index)
    assert len(list(Path("study").glob("*/report.html"))) == 3
