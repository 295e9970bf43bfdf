"""The tokens of many messages, gathered by the field in which they stand."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import pairwise

from spoons_verify.recognition.holdings import SentMessage
from spoons_verify.recognition.tokens import Sign, Token, name_of, tokens_in

Showing = tuple[SentMessage, Token]
Signs = dict[Sign, list[SentMessage]]

_BY_ONE = 0.7
"""So many of a count's changes are by one. The others are such as a new deal."""
_TREND = 12
"""So many changes in one direction show a clock."""


class MessageField:
    """What one field showed, in order. In a list or a text, each item is one of its `slots`."""

    def __init__(self) -> None:
        self.messages, self.tokens = list[SentMessage](), list[Token]()
        self.slots: defaultdict[object, MessageField] = defaultdict(MessageField)

    def __iter__(self) -> Iterator[Showing]:
        return zip(self.messages, self.tokens, strict=True)

    def with_slots(self) -> list["MessageField"]:
        return [self, *self.slots.values()] if len(self.slots) > 1 else [self]

    @cached_property
    def signs(self) -> Signs:
        signs = defaultdict(list)
        for message, token in self:
            signs[token.sign].append(message)
        return signs

    @cached_property
    def counts(self) -> bool:
        """Whether it holds players' numbers, a count or a clock, which may keep step with cards."""
        seats = range(self.messages[0].state.rules.players + 1)
        if len(self.signs) + len(self.slots) > 2 and self.signs.keys() <= {*map(str, seats)}:
            return True
        if len(self.slots) > 1:
            return all(slot.counts for slot in self.slots.values())
        numbers, rows = {sign: _number_in(sign) for sign in self.signs}, defaultdict(list)
        for message, token in self:
            rows[message.reader].append(numbers[token.sign])
        return _keep_order(rows.values()) or _keep_order([[numbers[t.sign] for t in self.tokens]])


def fields_of(messages: Iterable[SentMessage], *, pairs: bool) -> list[MessageField]:
    fields: defaultdict[object, MessageField] = defaultdict(MessageField)

    @cache
    def homes(token: Token) -> list[tuple[MessageField, Token]]:
        field = fields[token.field, token.kind]
        return [(field, token), (field.slots[token.path, token.nth], token)]

    for message in messages:
        for token in tokens_in(message.sent, pairs):
            for home, shared in homes(token):
                home.messages.append(message)
                home.tokens.append(shared)
    return list(fields.values())


def _keep_order(rows: Iterable[list[int]]) -> bool:
    """Whether the numbers mostly change by one, or always in one direction."""
    steps = {(a, b) for row in rows for a, b in pairwise(row) if a != b}
    by_one = sum(abs(a - b) == 1 and min(a, b) >= 0 for a, b in steps)
    rising = sum(a < b for a, b in steps)
    trend = len(steps) >= _TREND and rising in (0, len(steps))
    return trend or by_one > _BY_ONE * len(steps)


def _number_in(sign: Sign) -> int:
    """Of a pair of numbers, their sum. -1 for a name, and for a sign without digits."""
    return -1 if name_of(sign) else sum(map(int, re.findall(r"\d{1,20}", str(sign)) or ["-1"]))
