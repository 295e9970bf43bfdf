"""Learns how a server writes cards, from the tokens that come and go with a reader's own cards."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import inf, log10
from typing import Any

from spoons.cards import HAND_SIZE, RANKS, SUITS
from spoons_verify.recognition.fields import MessageField
from spoons_verify.recognition.holdings import (
    NO_CARDS,
    PACK,
    CardSet,
    DealtRound,
    Place,
    SentMessage,
)
from spoons_verify.recognition.names import card_of
from spoons_verify.recognition.tokens import SHIFTS, Sign

SURE = 5
"""Evidence is the logarithm of the odds against chance, so this much is 100,000 to one."""

_MISS = -2
"""The evidence in a sign that went with no one card. A leak does that, so a few are allowed."""

_OWN_PLACES: Sequence[Place] = (lambda m: m.in_hand, lambda m: [m.own_move])

Meanings = dict[tuple[DealtRound | None, Sign], CardSet]
"""The cards that a sign may stand for, in one round or in all. Four dealt together look alike."""


class CardCode:
    """Names are known beforehand, and are believed unless the readers' own cards say otherwise."""

    def __init__(self, fields: Sequence[MessageField]) -> None:
        self.fields, self.own_fields = fields, set[MessageField]()
        self.shifts = _shifts(fields)
        """For each spelling in which readers are shown their own cards, how its ranks count."""
        self._learnt, self._misnamed, lasts = Meanings(), set[object](), False
        for _, field, meanings in sorted(_lessons(fields), key=lambda lesson: -lesson[0]):
            self.own_fields |= {field, *field.slots.values()}
            for (round, sign), cards in meanings.items():
                older = self._learnt.get((round, sign)) or self._learnt.get((None, sign), cards)
                self._learnt[round, sign] = older & cards or older
                first, last = field.signs[sign][0], field.signs[sign][-1]
                lasts |= not (round or self.name(sign)) and first.round.deck != last.round.deck
        self._misnamed = self._contradicted()
        ids = {(round, sign) for round, sign in self._learnt if not self.name(sign)}
        self.may_be_handles = len(ids) < len(self._learnt) and not lasts
        """Ids beside the names, if they change with each deal, may be for cards face down."""
        whole = len({self._learnt[key] for key in ids if not key[0]}) >= len(PACK)
        self._ids = {sign for _, sign in ids}
        self._shapes = set() if whole else set().union(*map(_shapes, self._ids))

    def name(self, sign: Sign) -> str | None:
        if not any(names := names_of(sign)) or spelling(sign) in self._misnamed:
            return None
        return names[self.shifts.get(spelling(sign), 0)]

    def cards(self, message: SentMessage, sign: Sign) -> CardSet:
        if card := self.name(sign):
            return frozenset([card])
        return self._learnt.get((message.round, sign)) or self._learnt.get((None, sign), NO_CARDS)

    def may_be_a_card(self, sign: Sign) -> bool:
        """Whether it is one, or looks like those of a code that has been learnt only in part."""
        return sign in self._ids or _shapes(sign) <= self._shapes or bool(self.name(sign))

    def own_cards(self) -> Iterator[tuple[SentMessage, CardSet]]:
        """Each time that a reader is shown a card of their own."""
        for slot in (slot for field in self.fields for slot in field.slots.values()):
            for sign, messages in slot.signs.items():
                for message in messages if slot in self.own_fields or self.name(sign) else ():
                    if cards := self.cards(message, sign) & message.known:
                        yield message, cards

    def _contradicted(self) -> set[object]:
        """Spellings that only look like names, such as `c12` for the twelfth card."""
        right = Counter(
            (spelling(sign), card in cards)
            for (_, sign), cards in self._learnt.items()
            if (card := self.name(sign))
        )
        return {kind for kind, _ in right if right[kind, False] * 9 > right[kind, True]}


def _shifts(fields: Sequence[MessageField]) -> dict[object, int]:
    fits: defaultdict[object, list[set[Sign]]] = defaultdict(lambda: [set() for _ in SHIFTS])
    for sign, messages in (each for field in fields for each in field.signs.items()):
        for shift, card in enumerate(names_of(sign)):
            if card and all(card in message.known for message in messages[:HAND_SIZE]):
                fits[spelling(sign)][shift].add(sign)
    for kind, signs in fits.items():
        if kind is not tuple:  # A text is taken at face value, unless a whole hand says otherwise.
            signs[1:] = [each if len(each) >= HAND_SIZE else set() for each in signs[1:]]
    return {kind: sets.index(max(sets, key=len)) for kind, sets in fits.items() if any(sets)}


def _lessons(fields: Sequence[MessageField]) -> Iterator[tuple[float, MessageField, Meanings]]:
    """The fields that show a reader's hand or their last move, each with how sure that is."""
    for field in (each for whole in fields for each in whole.with_slots()):
        needed = _MISS if _lists_a_hand(field) else SURE
        if (needed == _MISS or len(field.signs) > len(RANKS)) and _could_be_cards(field):
            ways = product(_OWN_PLACES, (False, True))
            lessons = (follows(field.signs.items(), place, each_round=each) for place, each in ways)
            evidence, meanings = max(lessons, key=lambda lesson: lesson[0])
            if evidence >= needed:
                yield evidence, field, meanings


def _could_be_cards(field: MessageField) -> bool:
    """A count could not, and nor could pairs that are not ranks beside suits."""
    pairs = [sign.split("+") for sign in field.signs if isinstance(sign, str) and "+" in sign]
    halves = sorted(len({*half}) for half in zip(*pairs, strict=False))
    if len(pairs) == len(field.signs) and (halves[0] > len(SUITS) or halves[-1] > len(RANKS)):
        return False
    return not field.counts


def _lists_a_hand(field: MessageField) -> bool:
    """Whether it has a sign of the server's own for each card of a hand, in two hands or more."""
    if len(field.signs) <= HAND_SIZE or all(any(names_of(sign)) for sign in field.signs):
        return False
    sizes = Counter(message for messages in field.signs.values() for message in set(messages))
    fitting = sum(size in (HAND_SIZE, HAND_SIZE + 1) for size in sizes.values())
    return fitting > 0.9 * len(sizes) and sizes.total() == len(field.showings)


def follows(
    signs: Iterable[tuple[Sign, Iterable[SentMessage]]],
    place: Place,
    *,
    each_round: bool = False,
    by_reader: bool = True,
) -> tuple[float, Meanings]:
    """The evidence that each sign goes with one card in a place, and with which.

    A card tends to stay where it is. So only another deal or another reader is new evidence, and
    only for one sign.
    """
    evidence, misses, meanings = 0.0, 0, Meanings()
    taken: defaultdict[DealtRound | None, set[str]] = defaultdict(set)
    for sign, messages in signs:
        rounds: defaultdict[DealtRound | None, dict[object, set[Any]]] = defaultdict(dict)
        for m in messages:
            trials = rounds[m.round if each_round else None]
            trials.setdefault((m.round.deck, by_reader and m.reader), set()).add(
                frozenset(place(m))
            )
        for round, trials in rounds.items():
            piles = [PACK & pile for each in trials.values() for pile in each]
            if common := PACK.intersection(*piles):
                odds = [log10(len(PACK) / max(map(len, each))) for each in trials.values()]
                if common.isdisjoint(taken[round]):
                    evidence += max(0, sum(odds) - log10(len(PACK) / len(common)))
                taken[round] |= common if len(trials) > 1 else NO_CARDS
            else:
                evidence, common = evidence + _MISS, _in_most(piles)
                misses += not common
            if common:
                meanings[round, sign] = common
        if misses > HAND_SIZE + len(meanings) / 10:
            return -inf, {}
    return evidence, meanings


def _in_most(piles: list[CardSet]) -> CardSet:
    """The cards that are in the most piles, if that is more than two in three."""
    votes = Counter(card for pile in piles for card in pile)
    needed = max([*votes.values(), len(piles) * 2 // 3 + 1])
    return frozenset(card for card, count in votes.items() if count == needed)


@lru_cache(maxsize=4096)
def names_of(sign: Sign) -> tuple[str | None, ...]:
    """The card that a sign names under each shift."""
    if isinstance(sign, tuple):
        return sign
    if "+" in sign or not card_of(sign):
        return (None,) * len(SHIFTS)
    before, number, after = (*re.split(r"([0-9]+)", sign, maxsplit=1), "", "")[:3]
    return tuple(card_of(f"{before}{number and int(number) + shift}{after}") for shift in SHIFTS)


@lru_cache(maxsize=4096)
def spelling(name: Sign) -> object:
    """Alike for the names of one code, and not for `5s` beside `5S` or `five of spades`."""
    if isinstance(name, tuple):
        return tuple
    short = len(name) <= 4
    return short, name.isascii(), short and name.isalnum(), short and name == name.upper()


@lru_cache(maxsize=4096)
def _shapes(sign: Sign) -> set[object]:
    """A pair's halves, or else the length of the sign and whether it is a number."""
    text = str(sign)
    return {*enumerate(text.split("+"))} if "+" in text else {(len(text), text.isdigit())}
