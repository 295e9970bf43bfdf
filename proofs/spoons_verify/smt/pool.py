"""Runs independent jobs in other processes, and leaves none behind."""

import os
import signal
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import active_children, get_context
from typing import TypeVar

from spoons_verify.files import CannotRun

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(
    function: Callable[[T], R], work: Sequence[T], jobs: int | None = None
) -> Generator[R, None, None]:
    """The results in the order in which they are ready. Closing the generator stops the work."""
    jobs = jobs or usable_cores()
    if jobs == 1:
        yield from map(function, work)
        return
    others = active_children()
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        try:
            # The workers inherit this, so Ctrl-C reaches only us, and we stop them.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                futures = [pool.submit(function, item) for item in work]
            finally:
                signal.signal(signal.SIGINT, handler)
            yield from (future.result() for future in as_completed(futures))
        except BrokenProcessPool:
            raise CannotRun("a solver process died; perhaps it ran out of memory") from None
        except BaseException:
            for worker in set(active_children()) - set(others):
                worker.kill()
            raise
