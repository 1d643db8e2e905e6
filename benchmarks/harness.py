"""How a case is declared and timed.

A case is a function that builds its input, untimed, and returns a `Race`::

    @case("gower_matrix", small=200, usual=5_000, large=16_000)
    def gower_matrix(rows):
        table = ...
        peer = Peer("gower", lambda: gower.gower_matrix(table), target=200)
        return Race(lambda: core.gower_matrix(table), [peer], check=same_matrix)

Each size runs in a process of its own. Quick mode takes each case's usual size alone (or, without one,
its first that is not large), leaves out the slow peers, and times long work once.
"""

import gc
import importlib
import os
import pkgutil
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks import cases

# Rounds go on until this much time is spent, within these counts: more for quick work, where noise is worst.
ENOUGH_SECONDS, FEWEST_ROUNDS, MOST_ROUNDS = 4.0, 3, 15
# Work this long gains nothing from a warm-up or from repeats.
LONG_SECONDS = 15.0


@dataclass(frozen=True)
class Peer:
    """Another way to do the work. `target` is the speed ratio to reach; a `slow` peer is run once."""

    name: str
    run: Callable[[], object]
    target: float | None = None
    slow: bool = False


@dataclass(frozen=True)
class Race:
    """`check(ours, peers)` gets our result and those of the peers that ran, by name.

    It raises if our result is wrong, and may return a few words for the table, such as "cost +0.1%".
    """

    ours: Callable[[], object]
    peers: Sequence[Peer] = ()
    check: Callable[[object, dict[str, object]], str | None] | None = None


@dataclass(frozen=True)
class Case:
    name: str
    size: str
    argument: object
    build: Callable[[object], Race]


@dataclass
class Timing:
    """Median seconds, and the most memory in use during our run beyond what its input already took."""

    seconds: float
    extra_mb: float
    peers: list[tuple[str, float, float | None]] = field(default_factory=list)
    remark: str = ""


CASES: list[Case] = []


def case(name, **sizes):
    """Register a case at each named size. The size's value is the function's one argument."""

    def register(build):
        CASES.extend(Case(name, size, argument, build) for size, argument in sizes.items())
        return build

    return register


def scratch(name):
    """A path for a generated input or an output. It is removed when the case ends."""
    return Path(tempfile.gettempdir(), name)


def load(areas):
    for module in pkgutil.iter_modules(cases.__path__):
        if not areas or module.name in areas:
            importlib.import_module(f"{cases.__name__}.{module.name}")
    return CASES


def quick_cases(cases):
    chosen = {}
    for each in cases:
        if each.size == "usual" or (each.name not in chosen and each.size != "large"):
            chosen[each.name] = each
    return list(chosen.values())


def run(area, name, size, quick):
    """Runs in a new process, whose temporary folder goes when it ends."""
    with tempfile.TemporaryDirectory() as folder:
        tempfile.tempdir = os.environ["TMPDIR"] = folder
        chosen = next(case for case in load([area]) if (case.name, case.size) == (name, size))
        return measure(chosen.build(chosen.argument), quick=quick)


def measure(race, *, quick):
    """Warm each runner up, then time them in turn, so that the machine's moods fall on all alike."""
    peers = [peer for peer in race.peers if not (quick and peer.slow)]
    first, ours, extra_mb = _watched(race.ours)
    if first < LONG_SECONDS:  # The first run's memory includes imports and compilation.
        del ours
        first, ours, extra_mb = _watched(race.ours)
    runners = {"": race.ours} | {peer.name: peer.run for peer in peers if not peer.slow}
    times, results = {"": [first]}, {}
    for peer in peers:
        seconds, results[peer.name] = _timed(peer.run)
        times[peer.name] = [seconds]
    remark = race.check(ours, results) if race.check else None
    del ours, results
    runners = {name: run for name, run in runners.items() if times[name][0] < LONG_SECONDS}
    one_round = sum(times[name][0] for name in runners) or 1.0
    rounds = (
        int(ENOUGH_SECONDS / 8 / one_round) if quick else max(FEWEST_ROUNDS, int(ENOUGH_SECONDS / one_round))
    )
    times |= {name: [] for name in runners if rounds}
    for _ in range(min(MOST_ROUNDS, rounds)):
        for name, run in runners.items():
            times[name].append(_timed(run)[0])
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    return Timing(medians[""], extra_mb, [(p.name, medians[p.name], p.target) for p in peers], remark or "")


def _timed(run):
    gc.collect()
    start = time.perf_counter()
    result = run()
    return time.perf_counter() - start, result


def _watched(run):
    """Time `run` while sampling the resident memory of this process and its children."""
    process, done = psutil.Process(), threading.Event()
    gc.collect()
    before = peak = process.memory_info().rss

    def watch():
        nonlocal peak
        while not done.wait(0.01):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        seconds, result = _timed(run)
    finally:
        done.set()
        watcher.join()
    return seconds, result, (max(peak, process.memory_info().rss) - before) / 1e6
