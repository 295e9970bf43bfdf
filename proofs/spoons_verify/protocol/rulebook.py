"""The rules' IDs and sentences, read from `spec/` so that they are written only there."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from msgspec import Struct

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the specification inside the package; a checkout keeps it at the top.
SPEC = _PACKAGE / "spec" if (_PACKAGE / "spec").is_dir() else _PACKAGE.parents[1] / "spec"

_ENTRY = re.compile(r"^- `([a-z]+\.[a-z_]+)` \((\w+)\) (.+(?:\n  .+)*)", re.MULTILINE)


_NEED = re.compile(r'Under `(\w+): "(\w+)"`|With the (feature) `(\w+)`')
_ADDITIONS = "\n## Additions"


class Rule(Struct, frozen=True):
    """An `added` rule binds only those who ask for it."""

    kind: str
    text: str
    added: bool = False

    @property
    def needs(self) -> tuple[str, ...]:
        """What the rule opens with: an option and its value, "feature" and its name, or nothing."""
        found = _NEED.match(self.text)
        return tuple(filter(None, found.groups())) if found else ()

    @property
    def sentence(self) -> str:
        """What the rule says, without its reason or markup."""
        return self.text.partition(" *Reason:*")[0].replace("`", "")


@cache
def rulebook() -> dict[str, Rule]:
    """Every rule of the game and of the protocol, by ID, in the specification's order."""
    pages = ((SPEC / name).read_text(encoding="utf-8") for name in ("rules.md", "protocol.md"))
    return {
        name: Rule(kind, " ".join(text.split()), added=bool(part))
        for page in pages
        for part, entries in enumerate(page.split(_ADDITIONS))
        for name, kind, text in _ENTRY.findall(entries)
    }


def wire_rules(opted: Collection[tuple[str, ...]] = ()) -> list[str]:
    """The rules that a port is held to, given the option values and features that it has listed.

    Each item of `opted` is like `("early_grab", "refused")` or `("feature", "leave")`.
    """

    def binds(name: str, rule: Rule) -> bool:
        if name.startswith("view."):
            return ("feature", "view") in opted
        return not rule.added or rule.needs in opted

    return [name for name, rule in rulebook().items() if binds(name, rule)]
