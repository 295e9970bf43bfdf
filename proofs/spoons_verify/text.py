"""Outside text, made safe and short enough to show."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    """The text on one line, with whatever a terminal or XML would not show as text escaped."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shorten(text: str, limit: int = 400) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


def show(value: object, limit: int = 400) -> str:
    """A JSON value as it would be written."""
    return printable(shorten(json.dumps(value, ensure_ascii=False), limit))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Iterable[str], most: int, joint: str = ", ") -> str:
    """The first few, and how many more there are."""
    items = list(items)
    more = f"{joint}and {len(items) - most:,} more" if len(items) > most + 1 else ""
    return joint.join(items[:most] if more else items) + more


def place(name: str, line: int | None = None) -> str:
    return ("standard input" if name == "-" else name) + (f", line {line}" if line else "")


def command_line(words: Sequence[str]) -> str:
    """A command on one printable line, from which this system's shell gets the same words."""
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return printable(list2cmdline(words))
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    escapes = {"\n": r"\n", "\t": r"\t", "\\": r"\\", "'": r"\'"}
    return "$'" + "".join(escapes.get(c) or _plain_or_octal(c) for c in word) + "'"


def _plain_or_octal(character: str) -> str:
    if character.isprintable():
        return character
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(character))
