"""Notices a reply that the kit can read, but that other readers of JSON would differ on."""

import json
import string
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter

from spoons_verify.text import show

_VALUES = f'{string.hexdigits}{string.ascii_uppercase}nul", .-'.encode()
"""What cards, numbers, tokens and `null` are written with. A line without these is its outline."""

_MOST_OUTLINES = 10_000


class Strictness:
    """`flaws` has a sentence for each kind of flaw that was seen.

    To parse each reply again would be slow. But replies have few outlines, and keys that differ in
    an outline differ in every line that has it, so one line can speak for all of those.
    """

    def __init__(self) -> None:
        self.flaws: dict[str, str] = {}
        self._sound: set[bytes] = set()
        self._outline_tells = True

    def checked(self, line: bytes) -> bytes:
        """The line as valid UTF-8."""
        if not line.isascii() and (valid := line.decode(errors="replace").encode()) != line:
            self.flaws["bytes"] = "a reply has bytes that are not UTF-8, which other readers refuse"
            line = valid
        outline = line.translate(None, _VALUES)
        if outline not in self._sound and "keys" not in self.flaws:
            self._outline_tells = True
            with suppress(ValueError, RecursionError):  # Whoever reads the reply will say so.
                json.loads(line, object_pairs_hook=self._check_keys)
                if self._outline_tells and len(self._sound) < _MOST_OUTLINES:
                    self._sound.add(outline)
        return line

    def _check_keys(self, pairs: list[tuple[str, object]]) -> None:
        if _differ_in_outline(tuple(map(itemgetter(0), pairs))):
            return
        self._outline_tells = False
        key, count = Counter(key for key, _ in pairs).most_common(1)[0]
        if count > 1:
            self.flaws["keys"] = (
                f"a reply gives the key {show(key, 40)} twice in one object; "
                "the kit takes the last value, but other readers may not"
            )


@lru_cache(maxsize=256)
def _differ_in_outline(keys: tuple[str, ...]) -> bool:
    return len({key.encode(errors="replace").translate(None, _VALUES) for key in keys}) == len(keys)
