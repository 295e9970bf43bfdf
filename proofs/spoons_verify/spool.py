"""A list that only grows and is kept on disk, so that memory stays level however long a log is."""

import pickle
import tempfile
import weakref
from array import array
from collections.abc import Iterator
from io import SEEK_END, FileIO
from typing import Generic, TypeVar

from spoons_verify.files import cannot_write

T = TypeVar("T")

_BATCH = 256


class Spool(Generic[T]):
    def __init__(self, batch: int = _BATCH) -> None:
        self._batch = batch
        self._file: FileIO | None = None
        self._sizes = array("L")
        self._recent: list[T] = []

    def append(self, item: T) -> None:
        self._recent.append(item)
        if len(self._recent) == self._batch:
            try:
                self._store(pickle.dumps(self._recent))
            except OSError as error:
                raise cannot_write(f"a temporary file in {tempfile.tempdir}", error) from None
            self._recent = []

    def _store(self, batch: bytes) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (closed with the spool)
            weakref.finalize(self, self._file.close)
        self._file.seek(0, SEEK_END)
        written = 0
        while written < len(batch):
            written += self._file.write(batch[written:])
        self._sizes.append(written)

    def __iter__(self) -> Iterator[T]:
        offset = 0
        for size in self._sizes:
            assert self._file
            self._file.seek(offset)
            offset += size
            yield from pickle.loads(self._file.read(size))
        yield from self._recent
