"""Chooses the piles: those columns which together hold each card once.

A column is judged by the first cards that it takes, so no later fault can turn it into a copy. One
that is never needed is a copy, unless the data leave that open: then there is a tie.
"""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from spoons import DECK
from spoons.cards import SUITS
from spoons_verify.audit.columns import Column, column_of
from spoons_verify.audit.guessing import words
from spoons_verify.audit.guessing.candidates import Candidate
from spoons_verify.audit.guessing.cursors import undealt_part
from spoons_verify.audit.guessing.guess import ENOUGH, LARGEST_HAND, Tie, mostly, pile_or_copy
from spoons_verify.audit.guessing.packs import JOKERS
from spoons_verify.audit.layouts import Layout, is_among
from spoons_verify.audit.reading import SLACK, Cards, Reading
from spoons_verify.recognition.names import JOKER


class Cover:
    """The columns that have been taken so far, and the cards that they hold in each state."""

    def __init__(
        self, states: list[Layout], reading: Reading, copies: int, given: list[str]
    ) -> None:
        self.states, self.copies, self._reading = states, copies, reading
        self.placed: list[Cards] = [Counter() for _ in states]
        self.places: list[Candidate] = []
        self.loose: list[Candidate] = []
        self.copied: list[Candidate] = []
        self.full_lists: list[Candidate] = []
        """Those that hold the whole pack, and more of it than the places do."""
        self.ties: list[Tie] = []
        self._hands: Candidate | None = None
        self._given = given
        self._known: set[str] = set()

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
        self.placed = [
            placed + cards for placed, cards in zip(self.placed, each.cards, strict=True)
        ]

    def choose(self, lists: list[Candidate], main: str | None, numbers: list[str]) -> None:
        """The user's piles go first, then hands and large ones, and last arrays that keep cards."""
        hands = self._hands = next((each for each in lists if each.path == main), None)
        given = self._given
        self._known = {card for each in lists for _, gained, _ in each.changes for card in gained}
        again = self._second_sights(lists, hands) if hands else []
        lists = [each for each in lists if each not in again or each.path in given]
        arrays = [each for each in lists if hands and self._is_array(each, hands)]
        others = [each for each in lists if each not in arrays]
        self._judge_in_turn(others)
        for array in arrays:
            part = undealt_part(array, self.states, self._reading, numbers, self._surplus)
            if part and (array.path in given or next(self._arrivals(part))):
                self._judge_in_turn([*others, part])  # Without the stock, a history may fit.
            elif array.path in given:
                self.take(array)
            elif not self._is_full_list(array):
                self._judge(array)
            elif next(self._arrivals(array)):
                self.full_lists.append(array)

    def _judge_in_turn(self, lists: list[Candidate]) -> None:
        self.placed = [Counter() for _ in self.states]
        self.places, self.copied = [], []
        waiting = list(lists)
        while waiting:
            best = max(waiting, key=lambda each: (each.path in self._given, self._promise(each)))
            waiting.remove(best)
            judge = self.take if best.path in self._given else self._judge
            judge(best)

    def _second_sights(self, lists: list[Candidate], hands: Candidate) -> list[Candidate]:
        """A player who is printed again, as the current one may be, repeats all their lists."""
        others = [each for each in lists if not self._reading.is_plural(each.path)]
        again = [
            _owner(each, hands) for each in others if each is not hands and _mirrors(each, hands)
        ]
        outside = [each for each in lists if _owner(each, hands) not in again]
        inside = (each for each in others if each not in outside)
        return [each for each in inside if any(_mirrors(each, other) for other in outside)]

    def _is_array(self, each: Candidate, hands: Candidate) -> bool:
        """Whether it still has its first cards while a hand holds one of them."""
        if each.longest <= LARGEST_HAND or each is hands or self._reading.is_plural(each.path):
            return False
        pairs = zip(each.cards, hands.cards, strict=True)
        unchanged = (cards + held for cards, held in pairs if cards and cards == each.cards[0])
        return any(n > self.copies for both in unchanged for c, n in both.items() if c != JOKER)

    def _is_full_list(self, each: Candidate) -> bool:
        first = each.cards[0]
        return self._surplus(0, first) > SLACK and mostly(cards == first for cards in each.cards)

    def _promise(self, each: Candidate) -> tuple[object, ...]:
        """Of two that hold the same cards, the better is the pile and the other its copy."""
        if not next(self._arrivals(each), False):
            return (False, -self._surplus(each.first, each.cards[each.first]))
        doubles = sum(bool(self._surplus(at, each.cards[at])) for at, _, _ in each.changes)
        size, moves = each.cards[0].total(), len(each.changes) > 1
        several = max(each.hands) > 1 and (moves or not self._reading.cards.is_doubtful)
        plain = words.is_plainly(words.PILE, each.path)
        by_the_data = several, -each.first, size, moves, -doubles
        return True, by_the_data, plain, -len(column_of(each.path))

    def _judge(self, each: Candidate) -> None:
        arrivals = list(self._arrivals(each))
        needed = (any(arrivals[:1]) or mostly(arrivals)) and self._may_be_cards(each)
        only_hands = each is self._hands and not any(any(place.hands) for place in self.places)
        if needed or only_hands or self._completes_the_pack(each):
            self.take(each)
        else:
            self.copied.append(each)

    def _completes_the_pack(self, each: Candidate) -> bool:
        """Whether it is at some time the one pile that a whole pack lacks, and a large one."""
        large = (at for at, cards in enumerate(each.cards) if cards.total() > LARGEST_HAND)
        clean = (at for at in large if not self._surplus(at, each.cards[at]))
        return any((self.placed[at] + each.cards[at]).total() % len(DECK) == 0 for at in clean)

    def _may_be_cards(self, each: Candidate) -> bool:
        """Scores look like numbered cards, but do not trade with the piles or make up the pack."""
        if not self._reading.cards.is_doubtful or each.longest > LARGEST_HAND:
            return True
        drains = each.first and any(lost for _, _, lost in each.changes)
        if self._is_a_further_hand(each) or (drains and self._reading.is_plural(each.path)):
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

    def _is_a_further_hand(self, each: Candidate) -> bool:
        """Beside a stock, few numbers are left that could fit by chance."""
        lacking = -self.placed[0].total() % len(DECK)
        fits = each.cards[0].total() <= lacking < len(DECK) // 2
        return bool(each.hands[0]) and fits and not self._surplus(0, each.cards[0])

    def add_lone(self, fields: list[Candidate]) -> None:
        """A card that stands alone may lie there, or only be named there."""
        plural = [each for each in fields if self._reading.is_plural(each.path)]
        for each in fields:
            if each not in plural and any(_mirrors(each, other) for other in plural):
                continue  # The current player's, again.
            filled = [at for at, cards in enumerate(each.cards) if cards]
            needed = [at for at in filled if not self._surplus(at, each.cards[at])]
            if self._reading.cards.is_doubtful:
                needed = [at for at in needed if self._known.issuperset(each.cards[at])]
                often = len({str(each.cards[at]) for at in needed}) >= ENOUGH
                if (often or mostly(at in needed for at in filled)) and self._may_be_cards(each):
                    self.loose.append(each)
            elif len(each.changes) > 1 or each.first or 0 in needed:  # A player may be called JD.
                self.loose.append(each)

    def weigh_copies(self) -> None:
        for each in list(self.copied):
            if twin := next((place for place in self.places if _are_twins(each, place)), None):
                if twin.path not in self._given:
                    self._tie_twins(twin.path, each.path)
            elif each.first:
                self._weigh(each)

    def _tie_twins(self, place: str, copy: str) -> None:
        """A fault in one of them alone shows only if that one is the pile."""
        sides = ({"piles": (a,), "ignored": (b,)} for a, b in ((copy, place), (place, copy)))
        self.ties.append(Tie(f"either of `{place}` and `{copy}` may be the copy", *sides))

    def _weigh(self, each: Candidate) -> None:
        """For a list that starts empty, and then only repeats cards."""
        slip = each.cards[each.first].total() < ENOUGH
        once = slip and sum(bool(gained) for _, gained, _ in each.changes) == 1
        plain = words.is_plainly(words.PILE, each.path)
        out_of_nowhere = each.path not in self.states[0].met
        if self._takes_discards(each):
            is_pile = plain
        elif self._reading.cards.is_doubtful and not plain:
            return
        elif once or (slip and (plain or out_of_nowhere)):
            is_pile = once and (plain or out_of_nowhere)
        else:
            return
        self.ties.append(pile_or_copy(each.path, is_pile=is_pile))
        if is_pile:
            self.copied.remove(each)
            self.take(each)

    def _takes_discards(self, each: Candidate) -> bool:
        """Whether its first cards have just left the hands, for no pile but the stock."""
        at, gained, _ = each.changes[0]
        left, held, elsewhere = Counter[str](), Counter[str](), Counter[str]()
        for field in self.loose:
            elsewhere += field.cards[at] - self._extra(at, field.cards[at])
        for place in self.places:
            if any(place.hands):
                left += place.cards[at - 1] - place.cards[at]
                held += place.cards[at]
            elif place.cards[0].total() <= LARGEST_HAND or place.first:
                elsewhere += place.cards[at] - place.cards[at - 1]
        if self._reading.cards.is_doubtful or self.copies >= len(SUITS):
            return gained == left and not gained & elsewhere
        return not gained & (held + elsewhere) and (left <= gained)

    def reading(self, order: list[str]) -> Reading:
        places = sorted(self.places, key=lambda each: order.index(each.path))
        read = {each.path for each in places + self.loose}
        habits = {key: value for each in places for key, value in each.habit.items()}
        return replace(
            self._reading,
            piles=tuple(each.path for each in places),
            hands=tuple(each.path for each in places if each.hands[0] and mostly(each.hands)),
            loose=tuple(each.path for each in self.loose),
            ignored=(*self._reading.ignored, *(path for path in order if path not in read)),
            **habits,
        )


def _owner(each: Candidate, hands: Candidate) -> Column:
    """Its path, as far as the first step that the hands' path does not share."""
    steps, shared = column_of(each.path), column_of(hands.path)
    depth = next((n for n in range(1, len(steps)) if steps[:n] != shared[:n]), len(steps))
    return steps[:depth]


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
