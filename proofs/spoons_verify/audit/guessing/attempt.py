"""The best piles and pack for a sample, with a given notation and number of packs."""

from msgspec.structs import replace

from spoons import DECK
from spoons.cards import RANKS, SUITS
from spoons_verify.audit.columns import column_of, column_text
from spoons_verify.audit.guessing.candidates import (
    Candidate,
    candidates_in,
    read_again,
    states_of_play,
    tables_path,
)
from spoons_verify.audit.guessing.guess import EARLY, LARGEST_HAND, mostly
from spoons_verify.audit.guessing.hidden import drops_its_discards, shortfalls
from spoons_verify.audit.guessing.packs import JOKERS, Pack, closest_pack, likeliest
from spoons_verify.audit.guessing.places import Cover
from spoons_verify.audit.guessing.players import out_meters
from spoons_verify.audit.guessing.survey import Survey
from spoons_verify.audit.layouts import Layout, LayoutReader, cards_in
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.reading import SLACK, Reading
from spoons_verify.logs.records import Record
from spoons_verify.recognition.notation import Card, Notation, rank_and_suit, whole


class Attempt:
    """It has a `reading` if its cover has places, and is then `off` a whole pack by so many."""

    def __init__(
        self,
        sample: list[Record],
        survey: Survey,
        cards: Notation,
        options: AuditOptions,
        packs: int,
    ) -> None:
        self.survey, self.options = survey, options
        self.given = [each for path in options.piles for each in _piles_under(path, survey)]
        lists = list(dict.fromkeys([*self.given, *survey.lists]))
        lone = [path for path in survey.lone if path not in self.given]
        everything = Reading(
            piles=(*lists, *lone),
            ignored=options.ignored,
            by_rank=tuple(survey.by_rank),
            tables=tables_path(survey),
            cards=cards,
            out=tuple(out_meters(survey.values)),
        )
        each = LayoutReader(everything).each(sample, options.game_key)
        layouts = sorted(each, key=lambda layout: layout.table or "")
        self.states, hands = states_of_play(layouts, lists)
        self._lists = candidates_in(self.states, lists)
        self.copies = packs * len(SUITS) if _have_no_suits(self.states, hands) else packs
        self.numbers = [
            column_text(column)
            for column, values in survey.values.items()
            if type(whole(values[0])) is int
        ]
        self.cover = Cover(self.states, everything, self.copies, self.given)
        self.cover.choose(self._lists, hands, self.numbers)
        self.cover.add_lone(candidates_in(self.states, lone))
        self.cover.weigh_copies()
        if self.cover.places:
            self.settle()

    def settle(self) -> None:
        """Reads the states by the cover as it now is, and finds their pack."""
        reading = self.cover.reading([each.path for each in self._lists])
        reading = replace(reading, piles=tuple(dict.fromkeys([*reading.piles, *self.given])))
        reading = self._with_spent_cards(reading)
        self.states = read_again(self.states, reading)
        pack, self.off = self._pack(reading)
        copies = None if pack.faces else pack.copies
        self.reading = replace(
            reading, pack=pack.size, faces=pack.faces, jokers=pack.jokers, copies=copies
        )

    def _with_spent_cards(self, reading: Reading) -> Reading:
        """A program without a pile of discards leaves them in the array with the dealt cards."""
        if not (kept := reading.array):
            return reading
        array = next(each for each in self._lists if each.path == kept.pile)
        sized = replace(reading, pack=max(array.longest, len(DECK)))
        states = read_again(self.states, reading)
        hides = drops_its_discards(states, sized) or min(shortfalls(states[:EARLY], sized)) > SLACK
        field = "cursor" if reading.cursor else "dealt_mark"
        return replace(reading, **{field: replace(kept, hides_discards=hides)})

    def _pack(self, reading: Reading) -> tuple[Pack, int]:
        early = [(cards_in(s.piles), cards_in(s.loose_piles)) for s in self.states[:EARLY]]
        pack, off = likeliest([closest_pack(*x, self.copies, self.options.pack) for x in early])
        near = 0 if pack.is_short and not self.has_a_stock() else SLACK
        steady = mostly(pack.distance(*cards) <= near for cards in early)
        # A deck and discards alone must not pass for a short pack, and nor must a few hands.
        if pack.is_short and not (reading.hands and (steady or self.has_a_stock())):
            pack = Pack(self.options.pack or len(DECK), self.copies)
        elif steady:
            return pack, off
        return pack, pack.distance(*early[0])  # Without its deck, a state is whole in the end.

    def has_a_stock(self) -> bool:
        return any(len(pile.cards) > LARGEST_HAND for pile in self.states[0].piles)

    def has_more_packs(self) -> bool:
        """Whether some list holds many of its own cards more often than this pack allows."""
        firsts = (each.cards[0].values() for each in self._lists)
        return any(sum(n > self.copies for n in copies) > SLACK for copies in firsts)

    def largest(self) -> Candidate:
        return max(self.cover.places, key=lambda each: sum(map(len, each.cards)))


def _piles_under(path: str, survey: Survey) -> list[str]:
    """`--pile deck` means `deck.cards` too."""
    column = column_of(path)
    return [each for each in survey.lists if column_of(each)[: len(column)] == column] or [path]


def _have_no_suits(states: list[Layout], hands: str | None) -> bool:
    """Whether the hands and the stock show no more than thirteen ranks, a blank and a joker."""
    piles = [pile for state in states for pile in state.piles if hands in (None, pile.column)]
    piles += (pile for s in states[:1] for pile in s.piles if len(pile.cards) > len(DECK) // 2)
    cards = {card for pile in piles for card in pile.cards}
    return len(cards) <= len(RANKS) + JOKERS and sum(map(_has_a_suit, cards)) <= JOKERS


def _has_a_suit(card: Card) -> bool:
    """A number above the ace's has one in it."""
    return bool(rank_and_suit(card)[1]) or (card.isdecimal() and int(card[:9]) > len(RANKS) + 1)
