"""Find bots in web sessions: a script repeats itself in a tight burst, and a scraper resembles no one.

DBSCAN gives both at once: clusters far tighter than people ever are, and noise.
"""

import numpy as np
import pandas as pd

from segmentr.core import DBSCAN

MEASURES = ["pages", "seconds_per_page", "scroll_pixels"]


def sample_sessions():
    """Made-up sessions. `truth` is there only to check the answer."""
    rng = np.random.default_rng(0)

    def sessions(truth, count, typical, spread):
        return pd.DataFrame(typical * rng.lognormal(0, spread, (count, 3)), columns=MEASURES).assign(
            truth=truth
        )

    return pd.concat(
        [
            sessions("person", 3000, [6, 35, 900], 0.4),
            sessions("burst", 150, [2, 1, 10], 0.02),
            sessions("burst", 90, [60, 3, 500], 0.02),
            sessions("outlier", 30, [400, 0.5, 5], 1.6),
        ],
        ignore_index=True,
    )


def judge(sessions):
    """Each session as "person", "burst" or "outlier"."""
    logs = np.log(sessions[MEASURES])
    # On a log scale, a radius of 0.5 makes neighbours of sessions within about 65% of each other.
    labels = DBSCAN(eps=0.5, min_samples=10).fit_predict(logs)
    spread = logs.groupby(labels).transform("std").mean(axis=1)
    is_tight = spread < spread.median() / 5
    return pd.Series(np.select([labels == -1, is_tight], ["outlier", "burst"], "person"), name="found")


if __name__ == "__main__":
    sessions = sample_sessions()
    print(pd.crosstab(sessions["truth"], judge(sessions)))
