"""The records of a trace file as requests, each with what the file says came of it."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Ask, Request
from spoons_verify.protocol.trace_format import FORMAT, ActionLine, Header, Question
from spoons_verify.text import shorten, show
from spoons_verify.traces.records import BadFile, read_records
from spoons_verify.traces.spelling import respell


class Entry(Struct):
    line: int
    request: Request
    said: wire.Outcome
    record: codec.Json


def read_trace(name: str) -> Iterator[Entry]:
    started = False
    for line, record in read_records(name):
        try:
            entry = _entry(line, record)
            if not started and "format" not in record:
                raise ValueError(
                    'a trace starts with a header, such as {"format":1,"rules":{"players":4}}'
                )
        except ValueError as error:
            raise BadFile(name, line, explained(error)) from None
        started = True
        yield entry


_ADVICE = {
    "phase": "the phase is deal, play or over",
    "letters": "give the number of letters",
    **dict.fromkeys(("stock", "discard", "hand", "waiting"), "give the cards as a list"),
}


def explained(error: ValueError) -> str:
    """The decoder's complaint, with advice for the fields that are often written otherwise."""
    message = str(error)
    advice = (f"; {words}" for field, words in _ADVICE.items() if message.endswith(f".{field}`"))
    return shorten(message) + next(advice, "")


def read_header(record: codec.Json) -> Header:
    version = record.get("format")
    if type(version) is int and version > FORMAT:
        raise ValueError(
            f"format {version} is newer than this release, which reads formats 1 to {FORMAT}"
        )
    if "format" in record and (type(version) is not int or version < 1):
        raise ValueError(f'"format" must be 1 or 2, not {show(version, 40)}')
    respell(record)
    return msgspec.convert(record, Header)


def is_header(record: codec.Json) -> bool:
    """Other keys are allowed on any line, so an action or a question may repeat a header's."""
    if "action" in record or "legal" in record:
        return type(version := record.get("format")) is int and version > FORMAT
    return "format" in record or "rules" in record


def _entry(line: int, record: codec.Json) -> Entry:
    if is_header(record):
        header = read_header(record)
        return Entry(
            line, header.rules, wire.Outcome(error=header.error, state=header.state), record
        )
    if "action" in record and "legal" in record:
        raise ValueError('a line cannot have both "action" and "legal"')
    if "legal" in record:
        respell(record)
        question = msgspec.convert(record, Question)
        return Entry(line, Ask(question.legal), wire.Outcome(moves=question.moves), record)
    if "action" not in record:
        hint = "; for bare states, use `spoons audit`" if {"seats", "state"} & {*record} else ""
        raise ValueError(f'a line of a trace needs "format", "action" or "legal"{hint}')
    try:
        move = msgspec.convert(record, ActionLine)
    except ValueError:  # Respelling is slow, so it waits until it is needed.
        respell(record)
        move = msgspec.convert(record, ActionLine)
    said = wire.Outcome(error=move.error, state=move.state, events=move.events)
    return Entry(line, move.action, said, record)
