"""The records of a trace file as requests, each with what the file says came of it."""

from collections.abc import Sequence
from typing import get_args

import msgspec
from msgspec import Struct

from spoons import Action, Event, Leave, Seat
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Ask, NoGame, Request
from spoons_verify.protocol.options import FIELDS, FIRST_FIELDS
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.protocol.trace_format import (
    FORMAT,
    ActionLine,
    Format,
    Header,
    Line,
    Question,
    Resumption,
    ShuffleLine,
    TaggedActionLine,
)
from spoons_verify.recognition.spelling import respell
from spoons_verify.text import shorten, show

NO_HEADER = 'a trace starts with a header, such as {"format":1,"rules":{"players":4}}'

_ACTION_TYPES = {kind.__struct_config__.tag for kind in get_args(Action | Leave)}
_SHUFFLED = {"deal": "deck", "reshuffle": "order"}
_NEEDS_FORMAT_2 = 'needs "format":2 in the header'

LINE_KEYS = frozenset(key for form in get_args(Line) for key in form.__struct_fields__)
_INNER = (Proposal, Table, Seat, *get_args(Action | Event))
_WIRE_KEYS = LINE_KEYS.union(["type"], *(form.__struct_fields__ for form in _INNER))


class Entry(Struct, gc=False):
    """One line. `form` is the type that it was read as, whose fields are the keys that count."""

    line: int
    request: Request | OwnShuffle
    said: wire.Outcome
    record: codec.Json
    form: type[Struct]
    round: int | None = None
    resume: Table | None = None


def entry_of(line: int, record: codec.Json, version: Format | None) -> Entry | None:
    """A header, an action or a question in a game of that format. None is about other things."""
    if "action" in record and "legal" in record and not is_header(record):
        raise ValueError('a line cannot have both "action" and "legal"')
    if not _means_a_request(record):
        return None
    if is_header(record):
        header = read_header(record)
        said = wire.Outcome(error=header.error, state=header.state)
        resumed = (header.round, header.resume) if isinstance(header, Resumption) else (None, None)
        return Entry(line, header.rules, said, record, type(header), *resumed)
    if version is None:
        raise ValueError(NO_HEADER)
    respell(record)
    if "action" in record:
        return _action(line, record, version)
    question = msgspec.convert(record, Question)
    return Entry(line, Ask(question.legal), wire.Outcome(moves=question.moves), record, Question)


_ADVICE = {
    "phase": "the phase is deal, play or over",
    "letters": "give the number of letters",
    "round": "give the number of the round",
    "action": 'an action looks like {"type":"draw","player":0}',
    **dict.fromkeys(("stock", "discard", "hand", "waiting"), "give the cards as a list"),
}


def explained(error: ValueError | NoGame) -> str:
    """The decoder's complaint, with advice for the fields that are often written otherwise."""
    if isinstance(error, NoGame):
        return "no game has started: the header was refused"
    message = str(error)
    advice = (f"; {words}" for field, words in _ADVICE.items() if message.endswith(f".{field}`"))
    return shorten(message) + next(advice, "")


def is_of_the_wire(keys: Sequence[str]) -> bool:
    """Whether these keys lead to a part of a trace's line, or of a bare state."""
    if keys[0] not in LINE_KEYS and keys[0] not in Table.__struct_fields__:
        return False
    return keys[0] == "sent" or _WIRE_KEYS.issuperset(keys)


def is_header(record: codec.Json) -> bool:
    """Other keys are allowed on any line, so an action or a question may repeat a header's."""
    if "action" in record or "legal" in record:
        return type(version := record.get("format")) is int and version > FORMAT
    return "format" in record or "rules" in record


def read_header(record: codec.Json) -> Header | Resumption:
    version, rules = record.get("format"), record.get("rules")
    if type(version) is int and version > FORMAT:
        raise ValueError(
            f"format {version} is newer than this release, which reads formats 1 and {FORMAT}"
        )
    if "format" in record and (type(version) is not int or version < 1):
        raise ValueError(f'"format" must be 1 or {FORMAT}, not {show(version, 40)}')
    for field in rules if version == 1 and isinstance(rules, dict) else ():
        if field in FIELDS and field not in FIRST_FIELDS:
            raise ValueError(f"`{field}` is an unknown field in format 1: it {_NEEDS_FORMAT_2}")
    respell(record)
    if version == 1 or (resume := record.get("resume")) is None:
        return msgspec.convert(record, Header)
    if isinstance(resume, dict):
        respell(resume)
    return msgspec.convert(record, Resumption)


def _action(line: int, record: codec.Json, version: Format) -> Entry:
    form: type[ActionLine | ShuffleLine] = ActionLine if version == 1 else TaggedActionLine
    action = record["action"] if isinstance(record["action"], dict) else {}
    if (field := _SHUFFLED.get(str(action.get("type")))) and action.get(field) is None:
        if version == 1:
            raise ValueError(f"to leave out `{field}`, the game {_NEEDS_FORMAT_2}")
        form = ShuffleLine
    move = msgspec.convert(record, form)
    if version == 1 and type(move.action) is Leave:
        raise ValueError(f"the action `leave` {_NEEDS_FORMAT_2}")
    said = wire.Outcome(error=move.error, state=move.state, events=move.events)
    return Entry(line, move.action, said, record, form, getattr(move, "round", None))


def is_of_a_trace(record: codec.Json) -> bool:
    """Whether the record means to be a line of a trace, even if it is a broken one."""
    return is_a_message(record) or _means_a_request(record)


def is_a_message(record: codec.Json) -> bool:
    return "sent" in record and type(record.get("to")) is int


def _means_a_request(record: codec.Json) -> bool:
    """Logs use these keys for other things too, as in `{"action":"login"}` and `{"format":"png"}`.

    A line with any further mark of a trace's is held to the format, so that none is ever skipped.
    """
    if is_header(record):
        rules = record.get("rules")
        has_options = isinstance(rules, dict) and not rules.keys().isdisjoint(FIELDS)
        return has_options or type(record.get("format")) is int or {"format", "rules"} <= {*record}
    if "action" not in record:
        return "legal" in record and ("moves" in record or type(record["legal"]) is int)
    action = record["action"] if isinstance(record["action"], dict) else {"type": record["action"]}
    if "player" in action or "card" in action or str(action.get("type")).lower() in _ACTION_TYPES:
        return True
    return any(isinstance(record.get(key), dict | list) for key in ("state", "events"))
