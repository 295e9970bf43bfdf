"""Outside text, made safe and short enough to show."""

import json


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
