"""Learns how a server writes cards, from the tokens that come and go with a reader's own cards."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from math import inf, log10

from spoons.cards import HAND_SIZE, RANKS, SUITS
from spoons_verify.recognition.fields import MessageField, Signs
from spoons_verify.recognition.holdings import NO_CARDS, CardSet, Place, SentMessage
from spoons_verify.recognition.names import PACK
from spoons_verify.recognition.tokens import SHIFTS, Sign, name_of, shapes, spelling

SURE = 5
"""Evidence is the logarithm of the odds against chance, so this much is 100,000 to one."""
_MISS = -2
"""The evidence in a sign that went with no one card. A leak does that, so a few are allowed."""

_OWN_SHARE = 0.8
"""So many of a field's names must be the readers' own cards. The others may be a leak."""
_WHOLE_HANDS = 0.9
"""So many messages must have a hand's worth of signs, for their field to be the hand."""
_STRAYS = 0.1
"""With a larger share of signs that go with no card, a field is given up as no code."""
_OWN_PLACES: Sequence[Place] = (lambda m: m.in_hand, lambda m: [m.own_move or ""])

Meanings = dict[tuple[object, Sign], CardSet]
"""The cards that a sign may stand for, in one round or in all. Four dealt together look alike."""


class CardCode:
    """Names are believed, unless the readers' hands give them other meanings, as with `c12`."""

    def __init__(self, fields: Sequence[MessageField]) -> None:
        self.fields, self.own_fields, self._learnt = fields, set[MessageField](), Meanings()
        parts = [part for field in fields for part in field.with_slots()]
        objects = [(s, ms[0]) for f in fields for s, ms in f.signs.items() if type(s) is tuple]
        self.shift = max(SHIFTS, key=lambda n: sum(name_of(s, n) in m.known for s, m in objects))
        self.tens = _ones_that_are_tens(fields)
        self.spellings = {kind for part in parts for kind in self._own_spellings(part)}
        """Those in which readers are shown their own cards by name."""
        self.lasts = False
        """Whether ids outlast a deal. If not, those beside names may be for cards face down."""
        for _, field, meanings in sorted(self._lessons(parts), key=lambda lesson: -lesson[0]):
            self.own_fields |= {field, *field.slots.values()}
            for (round, sign), cards in meanings.items():
                older = self._learnt.get((round, sign)) or self._learnt.get((None, sign), cards)
                self._learnt[round, sign] = older & cards or older
                self.lasts |= not round and outlasts_a_deal(field.signs[sign])
        if numbering := _usual_numbering(self._learnt):
            self._learnt, self.lasts = self._learnt | numbering, True
        self._misnamed = {spelling(sign) for _, sign in self._learnt if name_of(sign)}
        whole = len({cards for (round, _), cards in self._learnt.items() if not round}) >= len(PACK)
        self._shapes = set() if whole else {shape for _, s in self._learnt for shape in shapes(s)}

    def _at_face_value(self, sign: Sign) -> str | None:
        return self.tens.get(sign) or name_of(sign, self.shift)

    def name(self, sign: Sign) -> str | None:
        card = self._at_face_value(sign)
        return None if card and self._misnamed and spelling(sign) in self._misnamed else card

    def cards(self, message: SentMessage, sign: Sign) -> CardSet:
        if card := self.name(sign):
            return frozenset([card])
        return self._learnt.get((message.round, sign)) or self._learnt.get((None, sign), NO_CARDS)

    def may_be_a_card(self, message: SentMessage, sign: Sign) -> bool:
        """Whether it is one, or looks like those of a code that has been learnt only in part."""
        return bool(self.cards(message, sign)) or shapes(sign) <= self._shapes

    def _own_spellings(self, field: MessageField) -> set[object]:
        names = {sign: card for sign in field.signs if (card := self._at_face_value(sign))}
        own = [s for s, card in names.items() if all(card in m.known for m in field.signs[s][:4])]
        return {*map(spelling, own)} if len(own) > max(2, _OWN_SHARE * len(names)) else set()

    def _lessons(self, parts: list[MessageField]) -> Iterator[tuple[float, MessageField, Meanings]]:
        """The fields that show a reader's hand or their last move, each with how sure that is."""
        believed = {*self.spellings, tuple}
        for field in parts:
            signs = field.signs.items()
            ids = {s: ms for s, ms in signs if not (name_of(s) and spelling(s) in believed)}
            listed = _hands_listed(ids)
            if (listed or len(ids) > len(RANKS)) and _could_be_cards(field):
                ways = product(_OWN_PLACES, (False, True))
                lessons = (follows(listed or ids, place, each) for place, each in ways)
                evidence, meanings = max(lessons, key=lambda lesson: lesson[0])
                if evidence >= (_MISS if listed else SURE):
                    yield evidence, field, meanings


def _ones_that_are_tens(fields: Sequence[MessageField]) -> dict[Sign, str]:
    """`1c` is an ace, unless the readers' hands say that it is a ten, which has no other name."""
    named = [(s, card, ms[0]) for f in fields for s, ms in f.signs.items() if (card := name_of(s))]
    spell_tens = {spelling(sign) for sign, card, _ in named if card[0] == "T"}
    ones = [x for x in named if len(x[0]) == 2 and "1" in x[0] and spelling(x[0]) not in spell_tens]
    lead = sum((f"T{card[1]}" in m.known) - (card in m.known) for _, card, m in ones)
    return {sign: f"T{card[1]}" for sign, card, _ in ones if lead > 0}


def outlasts_a_deal(messages: Sequence[SentMessage]) -> bool:
    return any(message.round.deck != messages[0].round.deck for message in messages)


def _usual_numbering(learnt: Meanings) -> Meanings:
    """Most servers number the pack by suit or by rank. Then a few cards give away the rest."""
    numbers = [(sign, cards) for (_, sign), cards in learnt.items() if str(sign).isdecimal()]
    meanings = Meanings()
    orders = product((RANKS, (*RANKS[1:], RANKS[0])), permutations(SUITS), (0, 1))
    for ranks, suits, first in orders if len(numbers) >= 2 * HAND_SIZE else ():
        for pack in [r + s for r in ranks for s in suits], [r + s for s in suits for r in ranks]:
            code: dict[Sign, str] = {str(n): card for n, card in enumerate(pack, first)}
            if all(code.get(sign) in cards for sign, cards in numbers):
                for sign, card in code.items():
                    meanings[None, sign] = meanings.get((None, sign), NO_CARDS) | {card}
    return meanings


def _could_be_cards(field: MessageField) -> bool:
    """A count could not, and nor could pairs that are not ranks beside suits."""
    pairs = [sign.split("+") for sign in field.signs if isinstance(sign, str) and "+" in sign]
    halves = sorted(len({*half}) for half in zip(*pairs, strict=False))
    if len(pairs) == len(field.signs) and (halves[0] > len(SUITS) or halves[-1] > len(RANKS)):
        return False
    return not field.counts


def _hands_listed(signs: Signs) -> Signs:
    """Those that no message has twice, as it may a card's back, if each has a hand's worth."""
    single = {sign: each for sign, each in signs.items() if len({*each}) == len(each)}
    sizes = Counter(message for messages in single.values() for message in messages)
    fitting = sum(size in (HAND_SIZE, HAND_SIZE + 1) for size in sizes.values())
    return single if len(single) > HAND_SIZE and fitting > _WHOLE_HANDS * len(sizes) else {}


def follows(
    signs: Signs, place: Place, each_round: bool, *, by_reader: bool = True
) -> tuple[float, Meanings]:
    """The evidence that each sign goes with one card in a place, and with which.

    A card tends to stay where it is. So only another deal or another reader is new evidence, and
    only for one sign. An empty place is none.
    """
    evidence, misses, meanings, taken = 0.0, 0, Meanings(), defaultdict[object, CardSet](frozenset)
    for sign, messages in signs.items():
        rounds: defaultdict[object, set[tuple[object, frozenset[str | None]]]] = defaultdict(set)
        for m in messages:
            if pile := frozenset(place(m)):
                trial = m.round.deck, by_reader and m.reader
                rounds[m.round if each_round else None].add((trial, pile))
        for round, piles in rounds.items():
            votes = Counter(card for _, pile in piles for card in PACK & pile)
            most = max([*votes.values(), len(piles) * 2 // 3 + 1])
            if common := PACK.intersection(card for card in votes if votes[card] == most):
                meanings[round, sign] = common
            if not common or most < len(piles):
                evidence, misses = evidence + _MISS, misses + (not common)
            elif len(sizes := dict(sorted((trial, len(pile)) for trial, pile in piles))) > 1:
                odds = sum(log10(len(PACK) / size) for size in sizes.values())
                if common.isdisjoint(taken[round]):
                    evidence += max(0, odds - log10(len(PACK) / len(common)))
                taken[round] |= common
        if misses > HAND_SIZE + _STRAYS * len(meanings):
            return -inf, {}
    return evidence, meanings
