"""Parses the one value at which a window stands, taking in as much of the file as it needs."""

import json
from typing import Any

import msgspec

from spoons_verify.logs.parser import TOO_DEEP, CutOff, read_literal, unique_keys
from spoons_verify.logs.source import Window
from spoons_verify.protocol import codec

Record = tuple[int, codec.Json]

TOO_LONG = "a record is longer than 1 MB"


def whole_line(window: Window, keep_end: bool = False) -> Record | None:
    """The quick way, for a line that is plainly one record. All else is left to the careful one."""
    if len(window.text) - window.at > 20_000 or window.text[window.at] != "{":
        return None
    text = window.text[window.at :]
    if text.count("[") + text.count("{") > codec.MAX_DEPTH:
        return None
    try:
        record: codec.Json = msgspec.json.decode(text)
    except ValueError:
        return None
    # A repeated key would have been dropped silently, and its colon with it.
    if msgspec.json.encode(record).count(b":") != text.count(":"):
        return None
    line = window.line
    window.advance(window.at + len(text.rstrip() if keep_end else text))
    return line, record


def printed_value(window: Window) -> tuple[Any, int]:
    while True:
        try:
            return read_literal(window.text, window.at)
        except CutOff:
            if window.full:
                raise ValueError(TOO_LONG) from None
            if not window.more(len(window.text) - window.at):  # Doubling keeps the time linear.
                raise


def json_value(window: Window) -> tuple[Any, int]:
    depth, end = codec.nesting(window.text, 0, window.at)
    while 0 < depth <= codec.MAX_DEPTH and not window.full:
        end -= window.at
        if not window.more(len(window.text) - window.at):
            break
        depth, end = codec.nesting(window.text, depth, end)
    if depth > codec.MAX_DEPTH and "\n{" not in window.text[window.at : end]:
        raise ValueError(TOO_DEEP)
    text = window.text[window.at : end if depth == 0 or depth > codec.MAX_DEPTH else None]
    try:
        record = json.loads(
            text, object_pairs_hook=unique_keys, parse_constant=codec.reject_constant
        )
    except json.JSONDecodeError as error:
        if depth and (error.pos >= len(text.rstrip()) or "Unterminated" in error.msg):
            raise ValueError(TOO_LONG if window.full else "the record is cut off") from None
        where = f" at line {window.line + error.lineno - 1}," if error.lineno > 1 else " at"
        cause = f"{error.msg.removesuffix(' at').lower()}{where} column {error.colno}"
        raise ValueError(f"the record is cut off or is not JSON: {cause}") from None
    return record, end
