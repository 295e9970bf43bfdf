"""The list of failures that a program's authors know of: one rule's ID a line."""

from spoons_verify.logs.source import BadFile, opened
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.text import show


def read_known_failures(name: str) -> list[str]:
    """The IDs in the file. Blank lines and whatever follows a `#` are ignored."""
    with opened(name) as window:
        entries = [line.partition("#")[0].replace("\ufeff", "").strip() for line in window.stream]
    for number, entry in enumerate(entries, 1):
        if entry and entry not in rulebook():
            raise BadFile(name, number, f"{show(entry, 60)} is not the ID of a rule")
    return list(dict.fromkeys(filter(None, entries)))
