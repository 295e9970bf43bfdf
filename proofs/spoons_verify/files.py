"""Output files, which are written whole or not at all, and never over an input."""

import io
import os
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_modes: dict[Path, int] = {}
"""The permissions of the files that were withdrawn, which their successors inherit."""


class CannotRun(Exception):
    """The check could not be made at all, as opposed to finding something wrong."""


def cannot_write(name: str | Path, error: OSError) -> CannotRun:
    return CannotRun(f"cannot write {name}: {error.strerror}")


@contextmanager
def _blaming(name: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(name, error) from None


class _Output(io.FileIO):
    """A file whose errors name it, since several may be open when a disk fills."""

    def __init__(self, path: Path, mode: str, name: str | Path) -> None:
        with _blaming(name):
            super().__init__(path, mode)
        self._label = name

    def write(self, data: "ReadableBuffer") -> int:
        with _blaming(self._label):
            return super().write(data)


@contextmanager
def whole_file(name: str | Path) -> Iterator[BinaryIO]:
    """A file that takes its name only once the block has ended well. `-` is standard output."""
    if name == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if Path(name).exists() and not Path(name).is_file():
        # A device or a pipe must be written to, not replaced.
        with io.BufferedWriter(_Output(Path(name), "w", name)) as stream:
            yield stream
        return
    path = Path(name).resolve()
    draft = path.with_name(f".spoons-{secrets.token_hex(6)}.part")
    stream = io.BufferedWriter(_Output(draft, "x", name))
    try:
        with stream:
            yield stream
        with _blaming(name):
            with suppress(FileNotFoundError):
                draft.chmod(stat.S_IMODE(_modes.pop(path, 0) or path.stat().st_mode))
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_file(name: str | Path, content: bytes) -> None:
    with whole_file(name) as stream:
        stream.write(content)


def withdraw(reports: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Remove an earlier run's reports, so that no end of this run can leave them to be believed."""
    in_use = {_identity("-", stream=1), *(_identity(name, stream=0) for name in inputs if name)}
    for name in reports:
        if not name or name == "-" or _identity(name, stream=1) in in_use:
            continue
        with _blaming(name):
            path = Path(name).resolve()
            # An empty file holds no pass, and whoever made it may have it open.
            if path.is_file() and path.stat().st_size:
                _modes[path] = path.stat().st_mode
                path.unlink()


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None] = ()) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would destroy a file."""
    read = {_identity(name, stream=0) for name in inputs if name}
    written = set()
    for name in filter(None, outputs):
        identity = _identity(name, stream=1)
        if identity in read:
            raise CannotRun(f"will not write {name}: it is also an input")
        if identity in written:
            raise CannotRun(f"two outputs would both go to {name}")
        written.add(identity)
        if Path(name).is_dir():
            raise CannotRun(f"cannot write {name}: it is a directory")
        if not Path(name).parent.is_dir():
            raise CannotRun(f"cannot write {name}: its directory does not exist")


def _identity(name: str, stream: int) -> object:
    """The same for any two names of one file, through links and redirections too."""
    if name == "-" and not Path(f"/dev/fd/{stream}").is_file():
        return stream
    try:
        status = os.stat(stream if name == "-" else name)  # noqa: PTH116 (takes a descriptor)
    except OSError:
        return Path(name).resolve()
    return status.st_dev, status.st_ino
