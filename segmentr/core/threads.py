"""Compiled kernels, and running them on every core with the same result on any thread count."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import joblib
import numba
import numpy as np
from numba.core import event
from numpy.typing import ArrayLike, DTypeLike, NDArray

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class _CompilationNotice(event.Listener):
    """Logs, once, why a first run is slow. Numba sends no event for a kernel that it finds in its cache."""

    told = False

    def on_start(self, started: event.Event) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith("segmentr."):
            self.told = True
            logging.getLogger(__name__).info("Compiling for this machine. Only a first run waits for this.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompilationNotice())


def kernel(function: Callable[..., Outcome]) -> Callable[..., Outcome]:
    """Compile `function` on first use. It releases the GIL, and is cached wherever numba can write.

    The cache is keyed on the kernel's own file: keep the kernels that it calls in that file too.
    """
    try:
        return numba.njit(nogil=True, cache=True, error_model="numpy")(function)
    except RuntimeError:  # No writable cache folder.
        return numba.njit(nogil=True, error_model="numpy")(function)


def kernel_array(values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """`values` in the one layout that kernels are compiled for: C order and writeable."""
    return np.require(values, dtype, ["C", "W", "E"])


def thread_count(n_jobs: int | None = None) -> int:
    """`n_jobs` if positive, else `SEGMENTR_THREADS`, else every core that this process may use."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    return int(os.environ.get("SEGMENTR_THREADS", 0)) or joblib.cpu_count()


def in_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item], n_jobs: int | None = None
) -> list[Outcome]:
    """`work` on each item, with the outcomes in the items' order.

    The pool is made per call: unlike numba's own, it survives a fork and callers' threads.
    """
    items = list(items)
    threads = min(thread_count(n_jobs), len(items))
    if threads <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def spans(n_rows: int, size: int) -> list[tuple[int, int]]:
    """(start, stop) of fixed-size chunks. They ignore the thread count, so ordered sums repeat exactly."""
    return [(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
