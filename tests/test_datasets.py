import pandas as pd
import pytest

from segmentr import datasets


@pytest.mark.parametrize("make", [datasets.customers, datasets.orders, datasets.demand])
def test_a_seed_gives_one_table(make):
    pd.testing.assert_frame_equal(make(300, 1), make(300, 1))
    assert not make(300, 1).equals(make(300, 2))


def test_the_tables_join_on_the_customer():
    ids = set(datasets.customers(300)["customer_id"])
    assert (
        set(datasets.orders(300)["customer_id"].dropna()) <= ids == set(datasets.demand(300)["customer_id"])
    )


def test_samples_never_replace_a_users_file(tmp_path):
    (tmp_path / "orders.csv").write_text("mine")
    datasets.save_samples(tmp_path)
    assert (tmp_path / "orders.csv").read_text() == "mine"
    assert len(pd.read_csv(tmp_path / "stores.csv")) == 3
