"""The list of failures that a port's authors know of: one rule's ID a line."""

from pathlib import Path

from spoons_verify.logs.records import BadFile, as_text
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.text import show


def read_known_failures(name: str) -> list[str]:
    """The IDs in the file. Blank lines and whatever follows a `#` are ignored."""
    try:
        with Path(name).open("rb") as raw:
            entries = [
                line.partition("#")[0].replace("\ufeff", "").strip() for line in as_text(raw)
            ]
    except OSError as error:
        raise BadFile(name, None, f"cannot be read: {error.strerror}") from None
    for number, entry in enumerate(entries, 1):
        if entry and entry not in rulebook():
            raise BadFile(name, number, f"{show(entry, 60)} is not the ID of a rule")
    return list(dict.fromkeys(filter(None, entries)))
