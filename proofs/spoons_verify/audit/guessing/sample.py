"""The records that a guess goes by: the first ones, and those round anything new."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from spoons.rules import PLAYER_COUNTS
from spoons_verify.audit.columns import EACH, Column
from spoons_verify.audit.guessing.players import says_out
from spoons_verify.logs.records import Record

_FOLLOWING = 12
"""How many records after a novelty are kept: enough for a card to go round a table."""
_MOST_TEXT = 2_000_000
"""How many characters the sample may have, so that memory stays level."""


def sample_of(records: Iterable[Record]) -> list[Record]:
    sample: list[Record] = []
    known: set[Hashable] = set()
    last, wanted, room = None, 0, _MOST_TEXT
    for record in records:
        if last and last[1] == record[1]:
            continue
        traits = set(_traits(record[1], ()))
        if not traits <= known:
            known |= traits
            if last and not wanted and last is not sample[-1]:
                sample.append(last)
            wanted = _FOLLOWING
        if wanted:
            sample.append(record)
            wanted, room = wanted - 1, room - len(repr(record))
        if room < 0:
            break
        last = record
    return sample


def _traits(value: Any, column: Column) -> Iterator[tuple[Column, int, bool]]:
    """Which keys hold something, roughly how much, and whether it says that a player is out."""
    size = len(value) if isinstance(value, list | dict | str) else 0
    yield column, size.bit_length(), bool(column) and says_out(column[-1], value)
    if type(value) is dict:
        for key, each in value.items():
            yield from _traits(each, (*column, key))
    elif type(value) is list and len(value) <= PLAYER_COUNTS[-1]:
        for each in value:
            if type(each) in (list, dict):
                yield from _traits(each, (*column, EACH))
