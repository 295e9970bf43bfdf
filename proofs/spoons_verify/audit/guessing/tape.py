"""Values kept on disk, so that a log can be gone through several times in level memory."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

from spoons_verify.files import cannot_write

T = TypeVar("T")

_IN_MEMORY = 1 << 20


class Tape(Generic[T]):
    """It is written to its end before it is read."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (closed with the tape)
        weakref.finalize(self, self._file.close)
        self._end = 0

    def append(self, item: T) -> int:
        """Returns the position at which the item can be read."""
        position = self._end
        try:
            self._end += self._file.write(pickle.dumps(item))
        except OSError as error:
            raise cannot_write(f"a temporary file in {tempfile.tempdir}", error) from None
        return position

    def at(self, position: int) -> T:
        self._file.seek(position)
        item: T = pickle.load(self._file)
        return item

    def items(self) -> Iterator[tuple[int, T]]:
        position = 0
        while position < self._end:
            item, after = self.at(position), self._file.tell()
            yield position, item
            position = after

    def __iter__(self) -> Iterator[T]:
        return (item for _, item in self.items())


class Spread:
    """The first few of some positions, and others spread evenly over all the rest."""

    def __init__(self, first: int, others: int) -> None:
        self._first, self._others = first, others
        self._kept: list[int] = []
        self._seen, self._stride = 0, 1

    def add(self, position: int) -> None:
        later = self._seen - self._first
        self._seen += 1
        if later < 0 or later % self._stride == 0:
            self._kept.append(position)
        if len(self._kept) > self._first + self._others:
            self._kept[self._first :] = self._kept[self._first :: 2]
            self._stride *= 2

    def __iter__(self) -> Iterator[int]:
        return iter(self._kept)
