"""The one table of options, derived from the fields of the rules."""

from collections.abc import Collection
from typing import cast, get_args

from msgspec import Meta, Struct
from msgspec.structs import asdict, fields

from spoons import rules as engine
from spoons.rules import Proposal

FIELDS = Proposal.__struct_fields__

FIRST_FIELDS = FIELDS[:4]
"""What every port is sent and format 1 knows. A later field goes only to those who list it."""


class Option(Struct, frozen=True):
    """A field of the rules that has a few values to choose from."""

    name: str
    values: tuple[str, ...]
    default: str
    about: str

    @property
    def added(self) -> bool:
        return self.name not in FIRST_FIELDS


def _about(annotation: object) -> str:
    return next((each.description or "" for each in get_args(annotation) if type(each) is Meta), "")


OPTIONS = {
    field.name: Option(field.name, engine.OPTIONS[field.name], field.default, _about(field.type))
    for field in fields(Proposal)
    if field.name in engine.OPTIONS
}


def additions_in(rules: Proposal) -> list[str]:
    """The added fields that are not at their defaults."""
    return [o.name for o in OPTIONS.values() if o.added and getattr(rules, o.name) != o.default]


def as_written(rules: Proposal, listed: Collection[str] = ()) -> Proposal:
    """The rules for a message or a header: no added field, unless it is in use or is `listed`.

    The result is a dict, good only for encoding, which its type lets stand for the rules.
    """
    kept = {*FIRST_FIELDS, *listed, *additions_in(rules)}
    return cast(Proposal, {name: value for name, value in asdict(rules).items() if name in kept})
