"""Time every case beside its peers, and print a Markdown table."""

import argparse
import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks.harness import load, quick_cases, run


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def against(name, seconds, target, ours):
    ratio = seconds / ours
    verdict = "" if target is None else f", target {target:.3g}×{'' if ratio >= target else ' MISSED'}"
    return f"{name}: **{ratio:,.{0 if ratio >= 10 else 2}f}×** ({duration(seconds)}{verdict})"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the cases whose 'name size' it matches")
    parser.add_argument("--area", action="append", help="only this module of benchmarks/cases")
    parser.add_argument("--quick", action="store_true", help="one size of each case, and no slow peers")
    parser.add_argument("--list", action="store_true", help="only list the cases")
    options = parser.parse_args()
    failures = 0
    print("| Work | Size | Time | Extra memory | Our speed against peers | Check |\n" + "|---" * 6 + "|")
    cases = load(options.area)
    for case in quick_cases(cases) if options.quick else cases:
        if not re.search(options.pattern, f"{case.name} {case.size}", re.IGNORECASE):
            continue
        size = f"{case.argument:,}" if isinstance(case.argument, int) else case.size
        if options.list:
            print(f"| {case.name} | {case.size}: {size} |")
            continue
        area = case.build.__module__.rpartition(".")[2]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                timing = process.submit(run, area, case.name, case.size, options.quick).result()
            except Exception as error:
                failures += 1
                print(f"| {case.name} | {size} | FAILED: {error!r} |", flush=True)
                continue
        peers = "; ".join(against(*peer, timing.seconds) for peer in timing.peers)
        cells = [
            case.name,
            size,
            duration(timing.seconds),
            f"{timing.extra_mb:,.0f} MB",
            peers,
            timing.remark,
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(1 if main() else 0)
