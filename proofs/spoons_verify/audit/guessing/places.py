"""Chooses the piles: those columns which together hold each card once.

A column is judged by the first cards that it takes, so no later fault can turn it into a copy. One
that is never needed is a copy, unless the data leave that open: then there is a tie.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from spoons import DECK
from spoons.cards import RANKS, SUITS
from spoons_verify.audit.columns import column_of, column_text
from spoons_verify.audit.guessing import candidates, guess, words
from spoons_verify.audit.guessing.candidates import Candidate, candidates_in, undealt_part
from spoons_verify.audit.guessing.guess import ENOUGH, JOKERS, LARGEST_HAND, Tie, mostly
from spoons_verify.audit.guessing.survey import Survey
from spoons_verify.audit.layouts import Layout, LayoutReader, is_among
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.reading import HALF_A_PACK, SLACK, Cards, Reading
from spoons_verify.logs.records import Record
from spoons_verify.recognition.names import JOKER
from spoons_verify.recognition.notation import Card, Notation, rank_and_suit, whole


class Cover:
    """The columns of a sample that are taken for `places`, for a pack of the options' size."""

    def __init__(
        self, sample: list[Record], survey: Survey, cards: Notation, options: AuditOptions
    ) -> None:
        self.survey, self._doubtful = survey, cards.is_doubtful
        self.given = [each for path in options.piles for each in _piles_under(path, survey)]
        lists = list(dict.fromkeys([*self.given, *survey.lists]))
        lone = [path for path in survey.lone if path not in self.given]
        self._reading = Reading(
            piles=(*lists, *lone),
            pack=options.pack or len(DECK),
            ignored=options.ignored,
            by_rank=tuple(path for path, by_rank in survey.by_rank.items() if by_rank),
            tables=candidates.tables_path(survey),
            cards=cards,
            out=tuple(words.out_meters(survey.values)),
        )
        reader = LayoutReader(self._reading, options.game_key)
        layouts = [layout for record in sample for layout in reader.tables(*record)]
        layouts.sort(key=lambda layout: layout.table or "")
        self.states, main = candidates.states_of_play(layouts, lists)
        self.lists = candidates_in(self.states, lists)
        self._hands = next((each for each in self.lists if each.path == main), None)
        packs = max(round(self._reading.pack / len(DECK)), 1)
        self.copies = packs * len(SUITS) if _have_no_suits(self.states, main) else packs
        numbers = (column for column, x in survey.values.items() if type(whole(x[0])) is int)
        self.numbers = [*map(column_text, numbers)]
        self.full_list: Candidate | None = None
        """One that holds the whole pack, and more of it than the places do."""
        self.ties: list[Tie] = []
        self._choose()
        self._loose = list(self._loose_among(candidates_in(self.states, lone)))
        for each in self._copied:
            self._weigh(each)

    @property
    def largest(self) -> str:
        return max(self.places, key=lambda each: each.volume).path

    def _extra(self, at: int, cards: Cards) -> Cards:
        """Those that the places of a state have no room for."""
        placed, copies = self.placed[at], self.copies
        over = {card: n + placed[card] - copies for card, n in cards.items()}
        if JOKER in over:
            over[JOKER] -= (JOKERS - 1) * copies
        return Counter({card: min(n, cards[card]) for card, n in over.items() if n > 0})

    def _surplus(self, at: int, cards: Cards) -> int:
        return self._extra(at, cards).total()

    def _arrivals(self, each: Candidate) -> Iterator[bool]:
        """For each time that it takes cards: whether half are nowhere else, and then stay so."""
        following = [at for at, _, _ in each.changes[1:]]
        for (at, gained, _), then in zip(each.changes, [*following, None], strict=False):
            if gained:
                extra = self._extra(at, each.cards[at])
                if then and gained <= each.cards[then]:
                    extra |= self._extra(then, each.cards[then])
                yield (extra & gained).total() * 2 <= gained.total()

    def take(self, each: Candidate) -> None:
        self.places.append(each)
        for placed, cards in zip(self.placed, each.cards, strict=True):
            placed.update(cards)

    def _choose(self) -> None:
        """The user's piles go first, then hands and large ones, and last arrays that keep cards."""
        lists = [each for each in self.lists if not self._is_seen_again(each, self.lists)]
        arrays = [each for each in lists if self._is_array(each)]
        others = [each for each in lists if each not in arrays]
        self._judge_in_turn(others)
        for array in arrays:
            part = undealt_part(array, self.states, self._reading, self.numbers, self._surplus)
            first = array.cards[0]
            stays_full = self._surplus(0, first) > SLACK and mostly(x == first for x in array.cards)
            if part and (array.path in self.given or next(self._arrivals(part))):
                self._judge_in_turn([*others, part])  # Without the stock, a history may fit.
            elif array.path in self.given or not stays_full:
                self._judge(array)
            elif next(self._arrivals(array)):
                self.full_list = self.full_list or array

    def _judge_in_turn(self, lists: list[Candidate]) -> None:
        self.placed = [Cards() for _ in self.states]
        self.places: list[Candidate] = []
        self._copied: list[Candidate] = []
        waiting = list(lists)
        while waiting:
            best = max(waiting, key=lambda each: (each.path in self.given, self._promise(each)))
            waiting.remove(best)
            self._judge(best)

    def _is_seen_again(self, each: Candidate, others: list[Candidate]) -> bool:
        """A player who is printed again, as the current one may be, repeats all their cards."""
        if self._reading.is_plural(each.path) or each.path in self.given or each is self._hands:
            return False
        owner, lone = column_text(column_of(each.path)[:-1]), each.longest == 1
        plural = (x for x in others if self._reading.is_plural(x.path))
        apart = (x for x in plural if lone or not x.path.startswith(owner))
        unshared = (x for x in apart if max(x.cards[x.first].values()) <= self.copies)
        return any(_mirrors(each, other) for other in unshared)

    def _is_array(self, each: Candidate) -> bool:
        """Whether it still has its first cards while a hand holds one of them."""
        if each.longest <= LARGEST_HAND or not self._hands or self._reading.is_plural(each.path):
            return False
        pairs = zip(each.cards, self._hands.cards if each is not self._hands else (), strict=False)
        unchanged = (cards + held for cards, held in pairs if cards and cards == each.cards[0])
        return any(n > self.copies for both in unchanged for c, n in both.items() if c != JOKER)

    def _promise(self, each: Candidate) -> tuple[object, ...]:
        """Of two that hold the same cards, the better is the pile and the other its copy."""
        if not next(self._arrivals(each), False):
            return (False, -self._surplus(each.first, each.cards[each.first]))
        doubles = sum(bool(self._surplus(at, each.cards[at])) for at, _, _ in each.changes)
        size, moves = each.cards[0].total(), len(each.changes) > 1
        several = max(each.hands) > 1 and (moves or not self._doubtful)
        plain = words.is_plainly(words.PILE, each.path)
        by_the_data = several, -each.first, size, moves, -doubles
        return True, by_the_data, plain, -len(column_of(each.path))

    def _judge(self, each: Candidate) -> None:
        arrivals = list(self._arrivals(each))
        needed = (any(arrivals[:1]) or mostly(arrivals)) and self._may_be_cards(each)
        only_hands = each is self._hands and not any(any(place.hands) for place in self.places)
        if each.path in self.given or needed or only_hands or self._completes_the_pack(each):
            self.take(each)
        else:
            self._copied.append(each)

    def _completes_the_pack(self, each: Candidate) -> bool:
        """Whether it is at some time the one pile that a whole pack lacks, and a large one."""
        large = (at for at, cards in enumerate(each.cards) if cards.total() > LARGEST_HAND)
        clean = (at for at in large if not self._surplus(at, each.cards[at]))
        return any((self.placed[at] + each.cards[at]).total() % len(DECK) == 0 for at in clean)

    def _may_be_cards(self, each: Candidate) -> bool:
        """Scores look like numbered cards, but do not trade with the piles or make up the pack."""
        if not self._doubtful or each.longest > LARGEST_HAND:
            return True
        drains = each.first and any(lost for _, _, lost in each.changes)
        # Beside a stock, few numbers are left that could fit by chance.
        fits = each.cards[0].total() <= -self.placed[0].total() % len(DECK) < HALF_A_PACK
        further_hand = each.hands[0] and fits and not self._surplus(0, each.cards[0])
        if further_hand or (drains and self._reading.is_plural(each.path)):
            return True
        trades = [
            bool(gained & (self.placed[at - 1] - self.placed[at]))
            or bool(lost & (self.placed[at] - self.placed[at - 1]))
            for at, gained, lost in each.changes
            if at
        ]
        totals = ((p + x).total() for p, x in zip(self.placed, each.cards, strict=True) if x)
        makes_a_pack = mostly(total % len(DECK) == 0 for total in totals)
        return sum(trades) * ENOUGH >= len(trades) > 0 or makes_a_pack

    def _loose_among(self, fields: list[Candidate]) -> Iterator[Candidate]:
        """A card that stands alone may lie there, or only be named there."""
        known = {card for each in self.lists for _, gained, _ in each.changes for card in gained}
        for each in (each for each in fields if not self._is_seen_again(each, fields)):
            filled = [at for at, cards in enumerate(each.cards) if cards]
            needed = [at for at in filled if not self._surplus(at, each.cards[at])]
            if self._doubtful:
                needed = [at for at in needed if known.issuperset(each.cards[at])]
                often = len({str(each.cards[at]) for at in needed}) >= ENOUGH
                fits = often or mostly(at in needed for at in filled)
                if fits and self._may_be_cards(each) and not _counts(each):
                    yield each
            elif len(each.changes) > 1 or each.first or 0 in needed:  # A player may be called JD.
                yield each

    def _weigh(self, each: Candidate) -> None:
        """For a list that only repeats cards. A fault in a twin shows only if that is the pile."""
        if twin := next((place.path for place in self.places if _are_twins(each, place)), None):
            question = f"either of `{twin}` and `{each.path}` may be the copy"
            other = {"--pile": each.path, "--ignore": twin}
            if twin not in self.given:
                self.ties.append((question, other, {"--pile": twin, "--ignore": each.path}))
        elif each.first and (is_pile := self._is_a_pile_that_doubles(each)) is not None:
            self.ties.append(guess.pile_or_copy(each.path, is_pile=is_pile))
            if is_pile:
                self.take(each)

    def _is_a_pile_that_doubles(self, each: Candidate) -> bool | None:
        """For a list that starts empty. None if it does not even look like a pile."""
        plain = words.is_plainly(words.PILE, each.path)
        if self._takes_discards(each):
            return plain
        once = sum(bool(gained) for _, gained, _ in each.changes) == 1
        likely = plain or each.path not in self.states[0].met
        slip = each.cards[each.first].total() < ENOUGH and (plain or not self._doubtful)
        return once and likely if slip and (once or likely) else None

    def _takes_discards(self, each: Candidate) -> bool:
        """Whether its first cards have just left the hands, for no pile but the stock."""
        at, gained, _ = each.changes[0]
        left, held, elsewhere = Counter[str](), Counter[str](), Counter[str]()
        for field in self._loose:
            elsewhere += field.cards[at] - self._extra(at, field.cards[at])
        for place in self.places:
            if any(place.hands):
                left += place.cards[at - 1] - place.cards[at]
                held += place.cards[at]
            elif place.cards[0].total() <= LARGEST_HAND or place.first:
                elsewhere += place.cards[at] - place.cards[at - 1]
        if self._doubtful or self.copies >= len(SUITS):
            return gained == left and not gained & elsewhere
        return not gained & (held + elsewhere) and (left <= gained)

    def reading(self) -> Reading:
        """Its pack has no faces yet."""
        order = list(dict.fromkeys([*(each.path for each in self.lists), *self.given]))
        piles = {*(place.path for place in self.places), *self.given}
        hands = {place.path for place in self.places if place.hands[0] and mostly(place.hands)}
        reading = replace(
            self._reading,
            piles=tuple(path for path in order if path in piles),
            hands=tuple(path for path in order if path in hands),
            loose=tuple(each.path for each in self._loose),
            ignored=(*self._reading.ignored, *(path for path in order if path not in piles)),
            copies=self.copies,
        )
        return candidates.with_cut(reading, next((x.cut for x in self.places if x.cut), None))


def _piles_under(path: str, survey: Survey) -> list[str]:
    """`--pile deck` means `deck.cards` too."""
    column = column_of(path)
    return [each for each in survey.lists if column_of(each)[: len(column)] == column] or [path]


def _have_no_suits(states: list[Layout], hands: str | None) -> bool:
    """Whether the hands and the stock show no more than thirteen ranks, a blank and a joker."""
    piles = [pile for state in states for pile in state.piles if hands in (None, pile.column)]
    piles += (pile for state in states[:1] for pile in state.piles if len(pile.cards) > HALF_A_PACK)
    cards = {card for pile in piles for card in pile.cards}
    return len(cards) <= len(RANKS) + JOKERS and sum(map(_has_a_suit, cards)) <= JOKERS


def _has_a_suit(card: Card) -> bool:
    """A number above the ace's has one in it."""
    return bool(rank_and_suit(card)[1]) or (card.isdecimal() and int(card) > len(RANKS) + 1)


def _counts(field: Candidate) -> bool:
    """Whether a number mostly changes by one, as no shuffled card does."""
    numbers = [int(card) for _, gained, _ in field.changes for card in gained if card.isdecimal()]
    return len(numbers) > ENOUGH and mostly(abs(new - old) == 1 for old, new in pairwise(numbers))


def _mirrors(each: Candidate, other: Candidate) -> bool:
    pairs = zip(each.piles, other.piles, strict=True)
    alike = [is_among(pile, others) for piles, others in pairs for pile in piles]
    return alike[0] and mostly(alike)


def _are_twins(one: Candidate, other: Candidate) -> bool:
    """Whether they start alike, and never differ by more than a slip."""
    pairs = list(zip(one.cards, other.cards, strict=True))
    early = [at for at, _, _ in other.changes[:2]]
    if not early or one.first != other.first or any(pairs[at][0] != pairs[at][1] for at in early):
        return False
    return all((a - b).total() <= SLACK >= (b - a).total() for a, b in pairs)
