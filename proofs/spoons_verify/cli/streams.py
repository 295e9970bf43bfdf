"""The standard streams, made safe against being closed, full, or left by their reader."""

import errno
import io
import os
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class OutputLost(BaseException):
    """Ends a command whose only output has gone. It is no `OSError`, which click and rich catch."""


class Outlet(io.RawIOBase):
    """A stream that keeps its first error and then discards what it is given."""

    def __init__(self, raw: io.RawIOBase, *, dispensable: bool) -> None:
        self._raw, self.dispensable = raw, dispensable
        self.error: OSError | None = None

    def write(self, data: "ReadableBuffer") -> int | None:
        try:
            return memoryview(data).nbytes if self.error else self._raw.write(data)
        except OSError as error:
            self.error = error
            if self.dispensable:
                return memoryview(data).nbytes
            raise OutputLost from None

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._raw.fileno()

    def isatty(self) -> bool:
        return self._raw.isatty()

    @property
    def trouble(self) -> str | None:
        """Why output was lost, unless its reader simply left. Windows says that with EINVAL."""
        if self.error is None or self.error.errno in (errno.EPIPE, errno.EINVAL):
            return None
        return "it is closed" if self.error.errno == errno.EBADF else self.error.strerror


def guard_streams() -> Outlet:
    """Replaces the standard streams, and gives what lies under the new standard output."""
    # A closed descriptor is taken up, or the next file to be opened would get its number.
    # Input and output are opened the wrong way round, so that using them still fails.
    for descriptor, mode in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, mode), True)
    sys.stdout, output = _guarded(sys.stdout, 1)
    sys.stderr, _ = _guarded(sys.stderr, 2)
    return output


def _guarded(stream: TextIO | None, descriptor: int) -> tuple[TextIO, Outlet]:
    buffer = stream.buffer if stream else io.FileIO(descriptor, "w", closefd=False)
    raw = getattr(buffer, "raw", buffer)
    assert isinstance(raw, io.RawIOBase)
    outlet = Outlet(raw, dispensable=descriptor == 2)
    by_line = descriptor == 2 or raw.isatty() or getattr(stream, "write_through", False)
    encoding = stream.encoding if stream else "utf-8"
    text = io.TextIOWrapper(io.BufferedWriter(outlet), encoding, "backslashreplace", None, by_line)
    return text, outlet


def outlive_standard_output() -> None:
    """From now on the command goes on to its end, whatever becomes of standard output."""
    outlet = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if isinstance(outlet, Outlet):
        outlet.dispensable = True
