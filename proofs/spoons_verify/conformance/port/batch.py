"""Commands as Windows takes them, where `npm` is the batch file `npm.cmd`."""

import errno
import os
import re
from collections.abc import Sequence
from pathlib import Path

_BATCH = (".bat", ".cmd")
_RUNNABLE = (".com", ".exe", *_BATCH)


def windows_command(command: Sequence[str]) -> Sequence[str] | str:
    """The command with its program found as a prompt would find it, ready for `Popen`."""
    words = [_found(command[0]), *command[1:]]
    if not words[0].lower().endswith(_BATCH):
        return words
    prompt = os.environ.get("COMSPEC", "cmd.exe")
    return f'"{prompt}" /d /q /v:off /s /c "{" ".join(map(_quoted, words))}"'


def _found(name: str) -> str:
    folders = ["."] if Path(name).name != name else [".", *os.get_exec_path()]
    # Node.js keeps a shell script called `npm` beside `npm.cmd`, so a bare name is never tried.
    endings = [""] if name.lower().endswith(_RUNNABLE) else _RUNNABLE
    paths = (Path(folder.strip('"'), name + ending) for folder in folders for ending in endings)
    return next((str(path.absolute()) for path in paths if os.path.isfile(path)), name)  # noqa: PTH113 (never raises)


def _quoted(word: str) -> str:
    """A word that `cmd.exe` will take as text, and not as a further command."""
    if unsafe := re.search(r'["%\r\n]', word):
        reason = f"a batch file cannot be given {unsafe[0]!r}; name the program that it starts"
        raise OSError(errno.EINVAL, reason)
    if re.fullmatch(r"[\w.:/\\@+-]+", word):
        return word
    backslashes = len(word) - len(word.rstrip("\\"))  # Left single, they would escape the quote.
    return '"' + word + "\\" * backslashes + '"'
