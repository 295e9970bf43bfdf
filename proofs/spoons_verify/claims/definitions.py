"""The engine's constants and types, beside those that the claims own."""

from collections.abc import Iterator
from types import MemberDescriptorType
from typing import Any, cast, get_args

import msgspec
from msgspec import NODEFAULT, Struct
from msgspec.structs import FieldInfo, fields

import spoons
from spoons_verify.claims import values
from spoons_verify.claims.experiments import Definitions
from spoons_verify.claims.values import DECK, RULE_OF_REFUSAL
from spoons_verify.logic import Every
from spoons_verify.logic.kinds import fields_of

_CHOICES = (f"{name}: {'|'.join(each)} = {each[0]!r}" for name, each in values.OPTIONS.items())
_RECORDS = {**values.ACTIONS, **values.EVENTS, **values.HIDDEN_EVENTS, **values.OTHER_RECORDS}
_RECORDS["Rules"] = f"{{players: int, word: str = {values.DEFAULT_WORD!r}, {', '.join(_CHOICES)}}}"
_UNIONS = {
    "Action": (*values.ACTIONS,),
    "Move": values.MOVES,
    "Event": (*values.EVENTS,),
    "SeenEvent": (*values.EVENTS, *values.HIDDEN_EVENTS),
}
_CONSTANTS = {
    "cards": ("DECK", "RANKS", "SUITS", "HAND_SIZE"),
    "rules": ("PLAYER_COUNTS", "WORD_LENGTHS"),
}
_HARMLESS = ("__post_init__", "__str__", "__repr__", "__doc__", "__annotate__", "__annotate_func__")
EXPECTED: dict[str, object] = {
    **{name: getattr(values, name) for names in _CONSTANTS.values() for name in names},
    "spoons.DECK": DECK,
    **_RECORDS,
    **{name: tuple(sorted(members)) for name, members in _UNIONS.items()},
    **{f"the refusal {code}": (code, rule) for code, rule in RULE_OF_REFUSAL.items()},
    "BadRules.code": "bad_rules",
    "BadRules is a ValueError": True,
    "unknown fields of the rules are errors": True,
    "the pattern of a card": f"^[{values.RANKS}][{values.SUITS}]$",
}


def definitions(every: Every) -> Definitions:
    """The engine's side of `EXPECTED`. A constant that it does not have, it cannot get wrong."""
    found: dict[str, object] = {"spoons.DECK": spoons.DECK, "BadRules.code": spoons.BadRules.code}
    found["BadRules is a ValueError"] = issubclass(spoons.BadRules, ValueError)
    strict = spoons.Rules.__struct_config__.forbid_unknown_fields
    found["unknown fields of the rules are errors"] = strict
    found["the pattern of a card"] = msgspec.json.schema(spoons.Card).get("pattern")
    for module, names in _CONSTANTS.items():
        found |= {n: getattr(getattr(spoons, module, None), n, EXPECTED[n]) for n in names}
    found |= {name: _described(getattr(spoons, name)) for name in _RECORDS}
    for name in _UNIONS:
        found[name] = tuple(sorted(each.__name__ for each in get_args(getattr(spoons, name))))
    for code in RULE_OF_REFUSAL:
        refusal = spoons.IllegalAction(cast(Any, code))
        found[f"the refusal {code}"] = refusal.code, refusal.rule
    return Definitions(found)


def _described(record: Any) -> str:
    """A record as `values` writes one, followed by anything that makes it more than plain data."""
    tag, parts = record.__struct_config__.tag or "", (_field(record, f) for f in fields(record))
    return ", ".join([f"{tag}{{{', '.join(parts)}}}", *_oddities(record)])


def _field(record: Any, field: FieldInfo) -> str:
    name = field.name if field.name == field.encode_name else f"{field.name} as {field.encode_name}"
    default = field.default if field.default_factory is NODEFAULT else field.default_factory
    typed = f"{name}: {fields_of(record)[field.name]}"
    return typed if default is NODEFAULT else f"{typed} = {default!r}"


def _oddities(record: Any) -> Iterator[str]:
    config = record.__struct_config__
    yield from (f"not {name}" for name in ("frozen", "eq") if not getattr(config, name))
    yield from (name for name in ("array_like", "omit_defaults", "dict") if getattr(config, name))
    if config.tag_field not in (None, "type"):
        yield f"tagged by {config.tag_field}"
    if record.__match_args__ != record.__struct_fields__:
        yield "keyword-only"
    yield from (f"with its own {name}" for name in dir(record) if _overrides(record, name))


def _overrides(record: type[Struct], name: str) -> bool:
    member = getattr(record, name, None)
    if name in record.__struct_fields__:
        return not isinstance(member, MemberDescriptorType)
    own = any(name in vars(base) for base in record.__mro__[: record.__mro__.index(Struct)])
    special = name.startswith("__") and (member is None or callable(member))
    return own and special and name not in _HARMLESS
