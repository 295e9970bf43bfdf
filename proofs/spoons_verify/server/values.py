"""States, views, events and actions as JSON, and back."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Struct

from spoons import Action, Leave, Rules, SeenEvent, State, View
from spoons.arguments import check_card
from spoons_verify.logs.parser import JSON_OBJECT, given_twice, parse
from spoons_verify.protocol import codec
from spoons_verify.protocol.options import as_written
from spoons_verify.referee.restoring import flaw_in
from spoons_verify.text import printable, shorten, show

VERSION = 1
"""Of a saved state. A later release reads every earlier one."""

Source = str | bytes | Mapping[str, Any]
"""JSON text, or an object that has been parsed already."""


class BadJSON(ValueError):
    """The JSON is not what it should be. For a state that no game can be in, `rule` is the ID."""

    def __init__(self, message: str, rule: str | None = None) -> None:
        super().__init__(printable(message))
        self.rule = rule


def to_json(value: object) -> str:
    """One line of ASCII JSON for a value of the engine, or for dicts and lists that hold some."""
    return json.dumps(_plain(value), separators=(",", ":"), allow_nan=False)


def _plain(value: object) -> object:
    if isinstance(value, Rules):
        return as_written(value)
    if isinstance(value, Struct):
        config = value.__struct_config__
        head = {"version": VERSION} if isinstance(value, State) else {}
        tag = {config.tag_field: config.tag} if config.tag else {}
        return head | tag | {key: _plain(getattr(value, key)) for key in value.__struct_fields__}
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    return [*map(_plain, value)] if isinstance(value, list | tuple) else value


def read_state(source: Source) -> State:
    """A state with its rules, which must keep every invariant of the game."""
    with _reading("a state"):
        fields = _parsed(source)
    if (version := fields.get("version", VERSION)) != VERSION or type(version) is not int:
        newer = type(version) is int and version > VERSION
        cause = "is newer than this release" if newer else "is not known"
        raise BadJSON(f"version {show(version, 40)} of a saved state {cause}: it reads {VERSION}")
    with _reading("a state"):
        state = msgspec.convert(fields, State)
    if flaw := flaw_in(state):
        raise BadJSON(f"no game can be in this state: {flaw.cause} [{flaw.rule}]", flaw.rule)
    return state


def read_view(source: Source) -> View:
    with _reading("a view"):
        view = msgspec.convert(_parsed(source), View)
        _check_cards(*view.hand, view.drawn)
    return view


def read_event(source: Source) -> SeenEvent:
    """An event of a step, or one of those that `view_events` gives."""
    with _reading("an event"):
        event: SeenEvent = msgspec.convert(_parsed(source), SeenEvent)
        _check_cards(getattr(event, "card", None))
    return event


def read_action(source: Source) -> Action | Leave:
    """Any action, by any player: whether its sender may make it is for the caller to check."""
    with _reading("an action"):
        action: Action | Leave = msgspec.convert(_parsed(source), Action | Leave)
    return action


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise BadJSON(f"this is not {what}: {shorten(str(error))}") from None


def _parsed(source: Source) -> Mapping[str, Any]:
    if isinstance(source, Mapping):
        return source
    if not isinstance(source, str | bytes):
        raise ValueError("it is no JSON object")
    if len(source) > codec.MAX_LINE:
        raise ValueError("it is longer than 1 MB")
    text = source.removeprefix("\ufeff") if isinstance(source, str) else source.decode("utf-8-sig")
    if not JSON_OBJECT.match(text := text.strip()):
        raise ValueError("it is no JSON object")
    value, end, repeated = parse(text)
    if repeated:
        raise ValueError(given_twice(repeated[0]))
    if end < len(text):
        raise ValueError(f"more follows the JSON object: {show(text[end:], 40)}")
    return dict(value)


def _check_cards(*cards: str | None) -> None:
    for card in cards:
        if card is not None:
            check_card(card)
