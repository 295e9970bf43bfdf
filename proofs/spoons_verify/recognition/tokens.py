"""Cuts a message into tokens, whatever it is wrapped in. It does not know which are cards."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Any, NamedTuple
from urllib.parse import unquote

from spoons_verify.protocol.codec import MAX_DEPTH
from spoons_verify.recognition.names import card_of, names_in, rank_named, suit_named
from spoons_verify.recognition.paths import Path

SHIFTS = (0, 1, 2)
"""What may have to be added to a rank's number: it counts from 0 or 1, from the ace or the two."""

Sign = str | tuple[str | None, ...]
"""A token's text, or for an object with a rank and a suit the card that it is under each shift."""


class Token(NamedTuple):
    """`kind` is what an envelope says that it holds. In a text, it is the `nth` after a `word`."""

    sign: Sign
    path: Path
    kind: str = ""
    word: str = ""
    nth: int = 0

    @property
    def field(self) -> object:
        """The same for every item of a list, and of an object whose keys are ids."""
        path = tuple(0 if isinstance(step, int) or is_an_id(step) else step for step in self.path)
        return path, self.word, self.nth and self.kind


def name_of(sign: Sign, shift: int = 0) -> str | None:
    if isinstance(sign, tuple):
        return sign[shift]
    return None if "+" in sign else card_of(sign)


def spelling(name: Sign) -> object:
    """Alike for the names of one code, and not for `5s` beside `5S` or `five of spades`."""
    if isinstance(name, tuple):
        return tuple
    return len(name) > 4 or (name.isascii(), name.isalnum(), name == name.upper())


def shapes(sign: Sign) -> set[object]:
    """The key, the length and the sort of a sign, or of each half of a pair."""
    halves = [half.rpartition("=") for half in str(sign).split("+")]
    return {
        (len(halves), n, key, max(2, len(text)), text.isdecimal(), is_word(text))
        for n, (key, _, text) in enumerate(halves)
    }


_ENVELOPE = 3
"""So few parts, as in `{"type": "drew", "data": 17}`, get their meaning from a word among them."""

_WORD = re.compile(r"[A-Z_]+|[A-Z]?[a-z]+(?:[A-Z_-][a-z]+)*")
_COLOUR = re.compile(r"(?:\x1b|\\x1b)\[[\d;]*m|[\ufe0e\ufe0f]")
_ATOM = re.compile(
    r"""(?P<key> (?<=<)/?\w+(?=[ >/]) | (?<=id=["'])[a-z]+\b  # A tag, or its id.
      | \b[^\W\d]\w*(?==[^=\s,<]) | (?<!:)\b[A-Z]?[a-z]+(?=["']?:) | [.!?](?=\s) )
    | \#[\da-fA-F]{6}\b | [\da-fA-F]{8}(?:-[\da-fA-F]{4}){4}[\da-fA-F]{8}  # A colour, or a UUID.
    | (?=[\w+/-]{0,40}?[a-z][A-Z\d]+[a-z]+[A-Z\d])[\w+/-]{16,}  # Random letters.
    | (?<!\w)-\d+ | (?:[^\W_]|[♠-♧❤])+ | [^\0-\u2aff]""",
    re.VERBOSE,
)
_WITHIN_A_NAME = re.compile(r"(?i)[\W_]{0,3}(?:of[\W_])?|.{0,80}[<>=:\"'-].{0,3}")
_BETWEEN_TWO = re.compile(r"[][{}()&]|/>|<.*<.*<")


def tokens_in(value: Any, pairs: bool = False, path: Path = (), kind: str = "") -> list[Token]:
    """With `pairs`, two neighbours are a token too, for a code with a rank and a suit."""
    if not isinstance(value, (dict, list)):
        return _in_scalar(value, pairs, path, kind)
    is_object = isinstance(value, dict)
    tokens, parts = [], value if isinstance(value, dict) else dict(enumerate(value))
    words = [part for part in parts.values() if type(part) is str]
    if len(parts) <= _ENVELOPE:
        kind = next(filter(is_word, words), kind)
    elif is_object:
        kind = ""
    if any(map(suit_named, words)) and any(cards := _under_each_shift(parts)):
        tokens.append(Token(cards, path, kind))
        parts = {key: v for key, v in parts.items() if not (rank_named(v) or suit_named(v))}
    elif pairs and (is_object or words or len(parts) <= _ENVELOPE):
        keys = [key for key, part in parts.items() if type(part) in (int, str)]
        for a, b in [*pairwise(keys), *zip(keys, keys[2:], strict=False)]:
            halves = (f"{key}={parts[key]}" if is_object else str(parts[key]) for key in (a, b))
            tokens.append(Token("+".join(halves), path, f"{a}+{b}"))
    by_position = not is_object and len({*map(type, value)}) > 1
    zipped = _zipped(parts, pairs) if is_object or by_position or len(parts) == 2 else ()
    for key, part in [*parts.items(), *zipped]:
        if type(key) is str and is_an_id(key):
            tokens += _in_scalar(key, pairs, path, kind)
        if type(part) not in (dict, list):
            tokens += _in_scalar(part, pairs, (*path, key), "" if part == kind else kind)
        elif len(path) < MAX_DEPTH:
            tokens += tokens_in(part, pairs, (*path, key), f"{kind}{key}" if by_position else kind)
    return tokens


@lru_cache(maxsize=4096)
def is_an_id(key: str) -> bool:
    """Whether an object's key is itself a value, as in `{"7H": true}`."""
    named = card_of(key) and (len(key) > 2 or key.isupper())  # Unlike `ts`.
    return bool(named) or not key.isascii() or any(map(str.isdigit, key))


@lru_cache(maxsize=4096)
def is_word(text: str) -> bool:
    named = card_of(text) or rank_named(text) or suit_named(text)
    return bool(_WORD.fullmatch(text)) and not named


def _under_each_shift(parts: dict[Any, Any]) -> tuple[str | None, ...]:
    numbers = {key: part for key, part in parts.items() if type(part) is int}
    return tuple(
        card_of(parts | {key: n + shift for key, n in numbers.items()}) for shift in SHIFTS
    )


def _zipped(parts: dict[Any, Any], pairs: bool) -> Iterator[tuple[Any, list[Any]]]:
    """Two lists of one length, such as the ranks and the suits, as one list of objects."""
    rows = [k for k, v in parts.items() if type(v) is list and v and type(v[0]) in (int, str)]
    for keys in combinations(rows[:8], 2):
        one, other = (parts[key] for key in keys)
        if len(one) == len(other) and (pairs or suit_named(one[0]) or suit_named(other[0])):
            names = [key.removesuffix("s") if isinstance(key, str) else key for key in keys]
            items = zip(one, other, strict=True)
            yield keys[0], [dict(zip(names, item, strict=True)) for item in items]


@lru_cache(maxsize=2048, typed=True)
def _in_scalar(value: object, pairs: bool, path: Path, kind: str) -> list[Token]:
    if type(value) is int:
        return [Token(str(value), path, kind)]
    tokens, lines = [], [""]
    for line in _COLOUR.sub("", value).splitlines() if isinstance(value, str) else ():
        before, inner, after = _around_json(line)
        if inner is not None:
            key, event = (re.findall(r"[^\W\d]+", text)[-1:] for text in (before, lines[-1]))
            tokens += tokens_in(inner, pairs, (*path, *key), "".join(event) or kind)
        lines.append(f"{before} {after}")
    text = _COLOUR.sub("", html.unescape(unquote("\n".join(lines))))
    return [*tokens, *_in_text(text, pairs, path, kind)]


def _around_json(line: str) -> tuple[str, Any, str]:
    """What stands before the JSON in a frame or an event, its value, and what stands after it."""
    if start := re.search(r"[\[{]", line):
        with suppress(ValueError, RecursionError):
            inner, end = json.JSONDecoder().raw_decode(line, start.start())
            return line[: start.start()], inner, line[end:]
    return line, None, ""


def _in_text(text: str, pairs: bool, path: Path, kind: str) -> Iterator[Token]:
    """A key or a tag that the text has only once is a heading, and tells the kind."""
    signs, seen = list(_signs(text)), Counter[tuple[str, str]]()
    keys = Counter(sign for sign, is_key in signs if is_key and sign[0] != "/")
    if keys and len(signs) <= 2 * _ENVELOPE:
        kind = next((sign for sign, is_key in signs[:-1] if not is_key and is_word(sign)), kind)
    heading = key = word = last = between = ""
    for sign, is_key in signs:
        if is_key:
            heading = sign if keys[sign] == 1 else heading
            key, word, between = sign, sign, f"{sign}="
            continue
        labels = {sign: key if is_word(sign) else word}
        if pairs and last:
            labels[f"{last}+{between}{sign}"] = f"{key}+"
        for each, label in labels.items():
            seen[heading, label] += 1
            yield Token(each, path, kind + heading, label, seen[heading, label])
        word, last, between = sign if is_word(sign) else word, sign, ""


def _signs(text: str) -> Iterator[tuple[str, bool]]:
    """Each word or number, and whether it is a key. A name is one sign, even with markup in it."""
    atoms, at = list(_ATOM.finditer(text)), 0
    while at < len(atoms):
        name, length = _name_at(atoms[at : at + 8])
        is_key = bool(atoms[at]["key"])
        yield from ((sign, is_key) for sign in names_in(name) or [name])
        at += length


def _name_at(atoms: list[re.Match[str]]) -> tuple[str, int]:
    """The name that starts with the first atom, and how many it takes up. Or else that atom."""
    first, halves = atoms[0], filter(_is_half_a_name, atoms[1:])
    if _is_half_a_name(first) and (second := next(halves, None)):
        gap = first.string[first.end() : second.start()]
        name = first[0] + (gap if gap.lower() in (" ", " of ") else "_") + second[0]
        if _WITHIN_A_NAME.fullmatch(gap) and not _BETWEEN_TWO.search(gap) and card_of(name):
            return name, atoms.index(second) + 1
    return first[0], 1


def _is_half_a_name(atom: re.Match[str]) -> bool:
    return not atom["key"] and bool(atom[0] == "0" or rank_named(atom[0]) or suit_named(atom[0]))
