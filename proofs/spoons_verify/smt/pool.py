"""Runs independent jobs in other processes, and leaves none behind."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing import active_children, current_process, get_context, parent_process
from pathlib import Path
from typing import TypeVar

from spoons_verify.files import CannotRun

T = TypeVar("T")
R = TypeVar("R")

MOST_ON_WINDOWS = 61
_UNGUARDED = 86
"""The exit status of a worker which, on importing the main module, is asked for a proof again."""


def usable_cores() -> int:
    """What `os.process_cpu_count` gives, which Python has only from 3.13."""
    told = sys._xoptions.get("cpu_count") or os.environ.get("PYTHON_CPU_COUNT")
    if isinstance(told, str) and told.isdecimal() and int(told) > 0:
        return int(told)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers_for(jobs: int | None, items: int) -> int:
    main = getattr(sys.modules["__main__"], "__file__", None)
    if main and not Path(main).exists():  # A worker could not import a script that was piped in.
        return 1
    most = MOST_ON_WINDOWS if sys.platform == "win32" else items
    return max(1, min(jobs or usable_cores(), items, most))


def on_all_cores(
    function: Callable[[T], R], work: Sequence[T], jobs: int | None = None
) -> Generator[R, None, None]:
    """The results in the order of the work. Closing the generator stops the work."""
    if (jobs := workers_for(jobs, len(work))) == 1:
        yield from map(function, work)
        return
    if getattr(current_process(), "_inheriting", False):
        os._exit(_UNGUARDED)
    others = {*active_children()}
    with ProcessPoolExecutor(jobs, get_context("spawn"), _die_with_the_parent) as pool:
        workers = set()
        try:
            with _deaf_to_ctrl_c():
                futures = [pool.submit(function, item) for item in work]
                workers = {*active_children()} - others
            yield from (future.result() for future in futures)
        except BrokenProcessPool:
            pool.shutdown()
            if any(worker.exitcode == _UNGUARDED for worker in workers):
                raise CannotRun(
                    "each solver process imports the main module, and so called prove() again: put "
                    'the call under `if __name__ == "__main__":`, or pass jobs=1'
                ) from None
            raise CannotRun("a solver process died; perhaps it ran out of memory") from None
        except BaseException:
            for worker in {*active_children()} - others:
                worker.kill()
            raise


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """The workers inherit this, so Ctrl-C reaches only us, and we stop them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _die_with_the_parent() -> None:
    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
