"""Values as lines of JSON, and back, within the limits of size and nesting."""

import json
import re
from typing import Any

import msgspec

MAX_LINE = 1 << 20
MAX_DEPTH = 100

Json = dict[str, Any]


def encode(value: object) -> bytes:
    """One line of JSON, without the line feed."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        # A lone surrogate is a code point too, but can only be written as an escape.
        return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def as_json(value: object) -> Any:
    """The value as plain dicts and lists."""
    return json.loads(encode(value))


_BRACKET = re.compile(r'(?:[^"{}\[\]]++|"(?:[^"\\\n]|\\.)*+")*+([{}\[\]])')


def nesting(text: str, depth: int = 0, start: int = 0) -> tuple[int, int]:
    """The depth and offset where brackets balance, pass `MAX_DEPTH` or run out."""
    while bracket := _BRACKET.match(text, start):
        start = bracket.end()
        depth += 1 if bracket[1] in "{[" else -1
        if not 0 < depth <= MAX_DEPTH:
            break
    return depth, start


def decode(line: bytes) -> Any:
    """Parse one line, or raise a `ValueError` that says what is wrong with it."""
    text = line.decode()
    if nesting(text)[0] > MAX_DEPTH:
        raise ValueError(f"it nests more than {MAX_DEPTH} levels deep")
    return json.loads(text, parse_constant=reject_constant)


def reject_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
