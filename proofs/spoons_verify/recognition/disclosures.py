"""The test of messages [view.secrets]: whether one shows a card that its reader has not held.

A count may look like a card, and so may a player called JD. But only a leak shows cards that lie
together, such as in one hand or on top of the stock, more often than chance allows.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, product
from math import log10

from msgspec import Struct

from spoons.cards import HAND_SIZE, RANKS
from spoons_verify.claims.card_invariants import places_of
from spoons_verify.recognition.code import SURE, CardCode, follows, outlasts_a_deal
from spoons_verify.recognition.fallback import is_a_card, is_a_label, is_harmless
from spoons_verify.recognition.fields import MessageField, Showing, fields_of
from spoons_verify.recognition.holdings import DealtRound, Place, SentMessage, secret_places
from spoons_verify.recognition.names import PACK
from spoons_verify.recognition.paths import path_text
from spoons_verify.recognition.tokens import Token, is_word
from spoons_verify.referee.findings import Finding
from spoons_verify.text import show

SECRETS = "view.secrets"

_FEW = 2
"""So few messages are too few for evidence, and are searched by name."""
_STEADY = 6
"""A sign that is shown in more states than this may be a constant."""
_NOTABLE, _SCATTERED = 0.8, -1.5
"""The evidence in one card that lies in a hand, and in a few that have no place in common."""
_IN_ORDER = 0.7
"""In a sorted pack more neighbours than this share a rank or a suit. Shuffled, a third do."""
_RELIABLE = 0.9
"""How often a leak's card is taken to lie in its place. Below 1, a large pile is no evidence."""


class Disclosure(Struct):
    """A token that gives a secret away, with those `cards` of its field that are known."""

    message: SentMessage
    token: Token
    cards: list[str]
    sure: bool = True

    def finding(self, root: str) -> Finding:
        """As in "player 1 is shown 7H, which is in player 2's hand, at view.next"."""
        shown = self.token.sign if isinstance(self.token.sign, str) else self.cards[0]
        path, what = path_text(self.token.path, root), f"{show(shown, 60)}, which looks like a card"
        if self.cards:
            card, *more = self.cards
            what = f"{card}, which is {next(places_of(self.message.state, card), 'nowhere')}"
            what += f", as {show(shown, 60)}" if shown != card else ""
            what += f", and {len(more)} more that they have not held in this round" if more else ""
        after = f", after {show(self.token.word.rstrip('+'), 40)}" if self.token.word else ""
        words = f"player {self.message.reader} is shown {what}, at {path}{after}"
        allowed = "no card that the player has not held in this round"
        return Finding(SECRETS, words, path, allowed, shown)


class MessageTest:
    """Reads messages together. They are `readable` if the readers' own cards are found in them."""

    def __init__(self, messages: Sequence[SentMessage]) -> None:
        self._order = {message: number for number, message in enumerate(messages)}
        self._places = list(secret_places(max(m.state.rules.players for m in messages)))
        self.code = CardCode(fields_of(messages, pairs=False))
        self.readable = _readable(messages, self.code)
        if not self.readable:
            code = CardCode(fields_of(messages, pairs=True))
            readable = _readable(messages, code)
            if readable or (code.own_fields and not self.code.own_fields):
                self.code, self.readable = code, readable
        self._labels = {s for f in self.code.fields if is_a_label(f.tokens[0]) for s in f.signs}

    def disclosures(self, game: Callable[[SentMessage], object] = lambda _: 0) -> list[Disclosure]:
        """The first of each field in each `game`, in the order of the messages."""
        found = [each for field in self.code.fields for each in self._in_field(field)]
        firsts: dict[object, Disclosure] = {}
        for each in sorted(found, key=lambda each: self._order[each.message]):
            first = firsts.setdefault((game(each.message), each.token.field, each.sure), each)
            if first.message is each.message:
                first.cards = [*dict.fromkeys([*first.cards, *each.cards])]
        return list(firsts.values())

    def _in_field(self, field: MessageField) -> Iterator[Disclosure]:
        code, guilty, unsure = self.code, [], []
        for part in () if field.counts or self._is_a_legend(field) else field.with_slots():
            if (suspects := self._suspects(part)) and not part.counts:
                needed = SURE - all(code.name(token.sign) for _, token in suspects)
                guilty += self._lying_together(suspects, needed)
                unsure += self._unexplained(part, suspects) if len(part.slots) <= 1 else []
        few = len(self._order) <= _FEW
        seldom = len({m for m, _ in unsure}) <= _FEW or self._lying_together(unsure, 0)
        if seldom and (self.readable or few):
            guilty += [each for each in unsure if is_a_card(each, field, code, few=few)]
        sure = [(m, t) for m, t in guilty if code.name(t.sign) or code.lasts or not code.spellings]
        for message, token in sure or guilty or unsure:
            yield Disclosure(message, token, sorted(code.cards(message, token.sign)), bool(sure))
        for slot in () if sure else field.slots.values():
            yield from self._in_a_second_code(slot)

    def _is_a_legend(self, field: MessageField) -> bool:
        """Whether it is the whole pack in order, as in a list of all the pictures."""
        pack = [card for sign in field.signs if (card := self.code.name(sign))]
        alike = sum(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(pack))
        in_order = alike > _IN_ORDER * len(PACK)
        return in_order and len(field.messages) == len(PACK) * len({*field.messages})

    def _suspects(self, field: MessageField) -> list[Showing]:
        """The first time in a round that a sign shows a secret card, or what may be one."""
        code, firsts = self.code, dict[object, Showing]()
        signs = {s for s, each in field.signs.items() if code.may_be_a_card(each[0], s)}
        shown: defaultdict[SentMessage, set[str]] = defaultdict(set)
        for message, token in field if signs else ():
            if (
                token.sign in signs
                and not (cards := code.cards(message, token.sign)) & message.known
            ):
                firsts.setdefault((message.round, token.sign), (message, token))
                shown[message] |= cards
        return [
            (m, t)
            for m, t in firsts.values()
            if code.cards(m, t.sign).isdisjoint(m.round.passed_on(m.reader, shown[m]))
        ]

    def _lying_together(self, suspects: list[Showing], needed: float) -> list[Showing]:
        """The suspects that lie in their likeliest place, if there is that much evidence for it."""
        weighed = (self._weigh(suspects, place) for place in self._places)
        evidence, there = max(weighed, key=lambda each: each[0])
        return there if evidence >= needed else []

    def _weigh(self, suspects: list[Showing], place: Place) -> tuple[float, list[Showing]]:
        """Each card counts once, so that a constant gains nothing by being shown again."""
        evidence, there, counted = 0.0, [], set[str]()
        for message, token in suspects:
            cards, pile = self.code.cards(message, token.sign), place(message)
            pool = PACK - message.known - counted
            if cards.isdisjoint(pile):
                evidence -= 1
            else:
                there.append((message, token))
            if fresh := pool.intersection(cards, pile):
                tries = 1 if cards.issubset(pile) else len(cards)
                odds = len(pool) / len(pool.intersection(pile)) / tries
                evidence += log10(_RELIABLE * max(1, odds))
            counted.update(sorted(fresh or cards)[:1])
            if evidence < -2 * SURE:
                break
        return evidence, there

    def _unexplained(self, slot: MessageField, suspects: list[Showing]) -> list[Showing]:
        """The suspects that are no constant, no label and no matter of chance."""
        code, signs = self.code, {token.sign for _, token in suspects}
        known = [(m, t) for m, t in suspects if code.cards(m, t.sign)]
        changing = [each for each in suspects if not self._is_constant(each, slot)]
        if slot in code.own_fields or (len(signs) > len(RANKS) and all(map(code.name, signs))):
            return known or changing
        if len({t.sign for _, t in changing}) < len(signs) / 2 and not any(map(code.name, signs)):
            return []
        if not known and len(signs) > len(RANKS) * len({m.round for m, _ in suspects}):
            return []  # Such as an id for each message.
        shows_own = any(code.cards(m, t.sign) & m.known for m, t in slot)
        if shows_own and not self._lying_together(known, _SCATTERED):
            return []
        return [each for each in changing if not is_harmless(each, code, self._labels)]

    def _is_constant(self, suspect: Showing, slot: MessageField) -> bool:
        """Whether a sign outlasts a deal, or stays long while its card is in no place of note."""
        message, token = suspect
        sign, cards = str(token.sign), self.code.cards(message, token.sign)
        # That it is also shown to those who hold its card makes no constant of it.
        messages = [each for each in slot.signs[token.sign] if cards.isdisjoint(each.known)]
        lasting = outlasts_a_deal(messages)
        if not lasting and len({id(each.state) for each in messages}) <= _STEADY:
            return False
        initials = sign.isalpha() and (cards or any(is_word(str(each)) for each in slot.signs))
        if lasting or initials or is_a_label(token) or (cards and len(sign) == 1):
            return not all(cards.intersection(each.state.stock[-1:]) for each in messages)
        ends = message, messages[-1]
        return bool(cards) and not all(self._lying_together([(m, token)], _NOTABLE) for m in ends)

    def _in_a_second_code(self, slot: MessageField) -> Iterator[Disclosure]:
        """A slot whose every sign goes with one card or rank in one place, deal after deal."""
        lasting = {sign: each for sign, each in slot.signs.items() if outlasts_a_deal(each)}
        if len(lasting) < 2 * HAND_SIZE or slot in self.code.own_fields or slot.counts:
            return
        for place, by_rank in product(self._places, (False, True)):
            secret = partial(_secret_in, place, by_rank)
            evidence, meanings = follows(lasting, secret, False, by_reader=False)
            for message, token in slot if evidence >= 2 * SURE else ():
                cards = meanings.get((None, token.sign), message.known) - message.known
                if there := cards.intersection(place(message)):
                    yield Disclosure(message, token, [min(there)])
                    return


def _secret_in(place: Place, by_rank: bool, message: SentMessage) -> list[str]:
    """The secret cards of a small pile, or all four of the rank of a lone one."""
    cards = [*PACK.intersection(place(message)) - message.known]
    if by_rank:
        return [card for card in PACK if card[0] == cards[0][0]] if len(cards) == 1 else []
    return cards if len(cards) <= HAND_SIZE else []


def _readable(messages: Sequence[SentMessage], code: CardCode) -> list[SentMessage]:
    """Those to readers who are told most of their dealt cards, in that round or over all.

    A card that is read only once it is passed does not show that a hand can be read. But a lone
    message need not show a hand.
    """
    alone = len(messages) == 1
    for slot in (slot for field in code.fields for slot in field.slots.values()):
        for sign, showings in slot.signs.items():
            for message in showings if slot in code.own_fields or code.name(sign) else ():
                held = code.cards(message, sign) & (message.known if alone else message.in_hand)
                message.round.told.update((message.reader, card) for card in held)
    surplus: defaultdict[int, Counter[DealtRound]] = defaultdict(Counter)
    for round, reader in () if alone else {(m.round, m.reader) for m in messages}:
        for card in (c for seat in round.start.seats if seat.player == reader for c in seat.hand):
            surplus[reader][round] += 1 if (reader, card) in round.told else -1
    unread = {reader for reader, rounds in surplus.items() if rounds.total() < 0}
    told = (message for message in messages if message.round.told)
    return [m for m in told if m.reader not in unread or surplus[m.reader][m.round] > 0]
