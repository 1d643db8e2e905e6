"""Whole processes: importing, asking for help, and each command on a 5,000-row file with its report."""

import subprocess
import sys

from benchmarks.harness import Peer, Race, case, scratch
from segmentr import datasets

ROWS = 5_000


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


@case("start", **{"import segmentr": ("-c", "import segmentr"), "--help": ("-m", "segmentr", "--help")})
def start(arguments):
    return Race(python(*arguments), [Peer("import pandas", python("-c", "import pandas"), 1)])


@case("command", **{name: name for name in ("rfm", "score", "personas", "profile", "compare", "sites")})
def command(name):
    table = {"rfm": "orders", "score": "orders", "sites": "demand"}.get(name, "customers")
    getattr(datasets, table)(450 if table == "orders" else ROWS).head(ROWS).to_csv(
        path := scratch("input.csv"), index=False
    )
    arguments = [path, "--labels", "channel"] if name == "profile" else [path]
    if name == "score":
        python("-m", "segmentr", "rfm", path, "--out", scratch("fitted"))()
        arguments = [scratch("fitted"), path]

    def check(ours, _):
        assert any(scratch("out").glob("*.csv"))

    yardstick = Peer("import pandas, sklearn.cluster", python("-c", "import pandas, sklearn.cluster"), 1 / 4)
    return Race(python("-m", "segmentr", name, *arguments, "--out", scratch("out")), [yardstick], check)
