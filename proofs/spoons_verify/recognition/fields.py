"""The tokens of many messages, gathered by the field in which they stand."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import filterfalse, pairwise

from spoons_verify.recognition.holdings import SentMessage
from spoons_verify.recognition.names import card_of
from spoons_verify.recognition.paths import Path
from spoons_verify.recognition.tokens import Sign, Token, is_an_id, tokens_in

Showing = tuple[SentMessage, Token]


class MessageField:
    """What one field showed, in order. In a list or a text, each item is one of its `slots`."""

    def __init__(self) -> None:
        self.showings: list[Showing] = []
        self.slots: defaultdict[object, MessageField] = defaultdict(MessageField)

    def with_slots(self) -> Iterator["MessageField"]:
        yield self
        if len(self.slots) > 1:
            yield from self.slots.values()

    @cached_property
    def signs(self) -> dict[Sign, list[SentMessage]]:
        signs = defaultdict(list)
        for message, token in self.showings:
            signs[token.sign].append(message)
        return signs

    @property
    def numbers_players(self) -> bool:
        players = max(message.state.rules.players for message, _ in self.showings)
        return len(self.signs) > 1 and self.signs.keys() <= {*map(str, range(players + 1))}

    @cached_property
    def counts(self) -> bool:
        """Whether it holds a count or a clock, which in one round may keep step with the cards."""
        if len(self.slots) > 1:
            return all(slot.counts for slot in self.slots.values())
        return any(
            map(self._keeps_order, (lambda m: (m.reader, m.round), lambda m: m.reader, lambda m: 0))
        )

    def _keeps_order(self, row_of: Callable[[SentMessage], object]) -> bool:
        rows = defaultdict(list)
        for message, token in self.showings:
            rows[row_of(message)].append(_number_in(token.sign))
        steps = {(a, b) for row in rows.values() for a, b in pairwise(row) if a != b}
        by_one = sum(abs(a - b) == 1 and min(a, b) >= 0 for a, b in steps)
        rising = sum(a < b for a, b in steps)
        one_way = len(steps) >= 12 and not 0.1 < rising / len(steps) < 0.9
        return one_way or by_one > 0.7 * len(steps)


def fields_of(messages: Iterable[SentMessage], *, pairs: bool) -> list[MessageField]:
    """A token that stays while its reader's cards do says nothing new, and is left out."""
    fields: defaultdict[object, MessageField] = defaultdict(MessageField)
    latest: dict[object, tuple[object, list[Token]]] = {}

    @cache
    def homes(token: Token) -> tuple[list[Showing], list[Showing]]:
        field = fields[in_general(token.path), token.kind, token.word]
        return field.showings, field.slots[token.path, token.nth].showings

    for message in messages:
        cards, tokens = (message.known, message.in_hand), tokens_in(message.sent, pairs)
        cards_before, before = latest.get((message.round, message.reader), (None, []))
        latest[message.round, message.reader] = cards, tokens
        for token in (
            filterfalse({*before}.__contains__, tokens) if cards == cards_before else tokens
        ):
            in_field, in_slot = homes(token)
            in_field.append(showing := (message, token))
            in_slot.append(showing)
    return list(fields.values())


def in_general(path: Path) -> Path:
    """The same for every item of a list, and of an object whose keys are ids."""
    return tuple(0 if isinstance(step, int) or is_an_id(step) else step for step in path)


@lru_cache(maxsize=4096)
def _number_in(sign: Sign) -> int:
    """Of a pair of numbers, their sum. -1 for a name, and for a sign without digits."""
    if isinstance(sign, tuple) or card_of(sign):
        return -1
    return sum(map(int, re.findall(r"\d{1,20}", sign) or ["-1"]))
