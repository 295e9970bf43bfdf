"""The rules' IDs and sentences, read from `spec/` so that they are written only there."""

import re
from functools import cache
from pathlib import Path

from msgspec import Struct

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the specification inside the package; a checkout keeps it at the top.
SPEC = _PACKAGE / "spec" if (_PACKAGE / "spec").is_dir() else _PACKAGE.parents[1] / "spec"

_ENTRY = re.compile(r"^- `([a-z]+\.[a-z_]+)` \((\w+)\) (.+(?:\n  .+)*)", re.MULTILINE)


class Rule(Struct, frozen=True):
    kind: str
    text: str

    @property
    def sentence(self) -> str:
        """What the rule says, without its reason or markup."""
        return self.text.partition(" *Reason:*")[0].replace("`", "")


@cache
def rulebook() -> dict[str, Rule]:
    """Every rule of the game and of the protocol, by ID, in the specification's order."""
    pages = (SPEC / "rules.md", SPEC / "protocol.md")
    return {
        name: Rule(kind, " ".join(text.split()))
        for page in pages
        for name, kind, text in _ENTRY.findall(page.read_text(encoding="utf-8"))
    }


def wire_rules() -> list[str]:
    """The rules that a port can be held to: views are no part of the protocol."""
    return [name for name in rulebook() if not name.startswith("view.")]
