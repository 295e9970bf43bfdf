"""A port's process and its pipes on Linux, macOS and their like."""

import fcntl
import os
import signal
import sys
import termios
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from subprocess import PIPE, Popen
from typing import IO

assert sys.platform != "win32"


def spawn(command: Sequence[str]) -> tuple[Popen[bytes], Callable[[], None]]:
    """The process, in a group of its own, and a function that kills that group."""
    child = Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True)
    return child, lambda: os.killpg(child.pid, signal.SIGKILL)


def selectable(pipe: IO[bytes]) -> IO[bytes]:
    os.set_blocking(pipe.fileno(), False)
    if sys.platform == "linux":
        with suppress(OSError):  # A roomy pipe lets the port work on while the kit is busy.
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
    return pipe


def has_unread(pipe: IO[bytes]) -> bool:
    """After a moment. Only Linux tells a writer, so other systems get a longer one."""
    time.sleep(0.002 if sys.platform == "linux" else 0.02)
    return any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))
