"""Pipes as sockets, for a system that can wait on several sockets but not on several pipes."""

import socket
import time
from contextlib import suppress
from threading import Thread
from typing import IO, cast


def selectable(pipe: IO[bytes]) -> IO[bytes]:
    """A socket that stands for the pipe. A thread copies from the one to the other."""
    sockets = socket.socketpair()
    sockets[0].setblocking(False)
    near, far = map(_as_file, sockets)
    Thread(target=_copy, args=(pipe, far) if pipe.readable() else (far, pipe), daemon=True).start()
    return near


def _as_file(end: socket.socket) -> IO[bytes]:
    with suppress(OSError):  # Where the pair is one of TCP, a short line must not wait for more.
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    with end:  # The file keeps it open.
        return cast("IO[bytes]", end.makefile("rwb", buffering=0))


def _copy(source: IO[bytes], sink: IO[bytes]) -> None:
    with suppress(OSError), source, sink:  # How the port ended will tell the cause.
        while data := source.read(1 << 16):
            while data:
                data = data[sink.write(data) :]


def has_unread(pipe: IO[bytes]) -> bool:
    """Such a pipe does not tell what is left in it, so a moment has to do."""
    time.sleep(0.02)
    return False
