"""The records that a guess goes by: the first ones, and those round anything new."""

from collections.abc import Hashable, Iterable
from typing import Any

from spoons.rules import PLAYER_COUNTS
from spoons_verify.audit.columns import EACH, Column, parts_of
from spoons_verify.audit.guessing.players import says_out
from spoons_verify.logs.records import Record

_FOLLOWING = 12
"""How many records after a novelty are kept: enough for a card to go round a table."""
_MOST_TEXT = 2_000_000
"""How many characters the sample may have, so that memory stays level."""


def sample_of(records: Iterable[Record]) -> list[Record]:
    sample: list[Record] = []
    known: set[Hashable] = set()
    lengths: dict[Column, int] = {}
    last, wanted, room = None, 0, _MOST_TEXT
    for record in records:
        if last and last[1] == record[1]:
            continue
        traits, before, lengths = set[Hashable](), lengths, {}
        _note(record[1], (), traits, lengths)
        traits.update((at, "shrank") for at, n in before.items() if lengths.get(at, 0) * 2 < n)
        if not traits <= known:
            known |= traits
            if last and not wanted and last is not sample[-1]:
                sample.append(last)
            wanted = _FOLLOWING
        if wanted and (lengths or not sample):
            sample.append(record)
            wanted, room = wanted - 1, room - len(repr(record))
        if room < 0:
            break
        last = record
    return sample


def _note(value: Any, column: Column, traits: set[Hashable], lengths: dict[Column, int]) -> None:
    """Which keys hold something, and roughly how much."""
    size = len(value) if isinstance(value, list | dict | str) else 0
    traits.add((column, size.bit_length(), value is None))
    if column and says_out(column[-1], value):
        traits.add((column, "out"))
    if size > 1 or type(value) is list:
        lengths[column] = max(lengths.get(column, 0), size)
    if type(value) is dict:
        for key, each in value.items():
            _note(each, (*column, key), traits, lengths)
    elif type(value) is list and size <= PLAYER_COUNTS[-1]:
        for _, each in parts_of(value):
            if type(each) in (list, dict):
                _note(each, (*column, EACH), traits, lengths)
