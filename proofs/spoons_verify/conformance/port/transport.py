"""What stands behind a port, be it a process or a function: bytes go in, and bytes come out."""

from collections.abc import Callable, Sequence
from typing import Protocol

from spoons_verify.protocol import codec

STDERR_KEPT = 4000

Handler = Callable[[codec.Json], codec.Json]
"""Takes a request of the protocol as a dict, and returns the reply as one."""

Startable = Sequence[str] | Callable[[], Handler]
"""A command, or a function that gives a fresh handler."""


class Transport(Protocol):
    """No call blocks for longer than it is told to, and only a bounded amount is held."""

    ended: bool
    """Whether the output has ended, and all of it has been read."""

    def write(self, data: bytes) -> None: ...

    def let_read(self, seconds: float) -> None:
        """Give the port a chance to take what has been written."""

    def read(self, seconds: float) -> bytes:
        """Some output, or nothing if none came. It may give up early."""

    def close_input(self) -> None: ...

    def exit_status(self) -> int | None:
        """None while the port runs."""

    def stderr_tail(self) -> bytes: ...

    def kill(self) -> None:
        """Stop the port and all that it has started, and free what was held for it."""
