"""Build a look-alike audience: the prospects who share a cluster with your best customers, nearest first."""

import pandas as pd

from segmentr import datasets
from segmentr.core import KMedoids

# What an advertising platform would also know of a stranger. Spend is not among it.
TRAITS = ["income", "children", "channel", "home"]


def lookalikes(customers, is_best, prospects, size):
    """The `size` most promising prospects, with the share of best customers in their cluster."""
    model = KMedoids(12, metric="gower", random_state=0).fit(customers[TRAITS])
    best_share = is_best.groupby(model.labels_).mean()
    ranked = prospects.assign(
        best_share=best_share[model.predict(prospects[TRAITS])].to_numpy(),
        distance=model.transform(prospects[TRAITS]).min(axis=1),
    )
    return ranked.sort_values(["best_share", "distance"], ascending=[False, True]).head(size)


def trial():
    """Treat half of the sample shop's customers as strangers, and see how many chosen are big wine buyers."""
    people = datasets.customers()
    is_best = people["wine_spend"] > people["wine_spend"].quantile(0.85)
    customers, prospects = people.iloc[::2], people.iloc[1::2]
    audience = lookalikes(customers, is_best[customers.index], prospects, size=300)
    return pd.Series(
        {"audience": is_best[audience.index].mean(), "all prospects": is_best[prospects.index].mean()}
    )


if __name__ == "__main__":
    print("Share who turn out to be big wine buyers", trial().round(2).to_string(), sep="\n")
