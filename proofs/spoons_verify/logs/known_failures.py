"""The list of failures that a program's authors know of: one rule's ID a line."""

from spoons_verify.logs.source import Window
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.text import show


def read_known_failures(name: str) -> list[str]:
    """The IDs in the file. Blank lines and whatever follows a `#` are ignored."""
    window, entries = Window(name), []
    while window.fill():
        end = window.text.find("\n", window.at) + 1 or len(window.text)
        entry = window.text[window.at : end].partition("#")[0].replace("\ufeff", "").strip()
        if entry and entry not in rulebook():
            raise window.error(f"{show(entry, 60)} is not the ID of a rule")
        entries.append(entry)
        window.advance(end)
    return list(dict.fromkeys(filter(None, entries)))
