"""The ways to change one secret of a game, and leave the rest as it is.

Each gives other requests for the last round. Whether they make a twin is for the engine to say.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import TypeVar

from spoons import DECK, Drew, Grab, Pass, Reshuffle, Seat, four_of_a_kind
from spoons.cards import RANKS, Card
from spoons.passing import passable
from spoons_verify.play.capabilities import race_is_on
from spoons_verify.play.decks import four, shuffled
from spoons_verify.play.renaming import renamed, swaps
from spoons_verify.play.twins.pair import Original, state_after
from spoons_verify.protocol.exchange import Request

T = TypeVar("T")

Round = list[Request]


class Vantage:
    """A step of the last round, and the cards that the viewer has not seen by then."""

    def __init__(self, original: Original, step: int, random: Random) -> None:
        self.viewer, self.round, self.random = original.viewer, original.round, random
        self.steps = original.game[original.deal : step + 1]
        self.state = state_after(self.steps[-1])
        self.others = [seat for seat in self.state.seats if seat.player != self.viewer]
        self.own = [seat for seat in self.state.seats if seat.player == self.viewer]
        dealt = state_after(self.steps[0]).seats
        self.seen = {card for seat in dealt if seat.player == self.viewer for card in seat.hand}
        self.seen |= self.drawn_by_viewer(since=0)

    def drawn_by_viewer(self, since: int) -> set[Card]:
        events = (event for step in self.steps[since:] for event in step.events or ())
        return {e.card for e in events if isinstance(e, Drew) and e.player == self.viewer}

    def hidden(self, cards: Iterable[Card | None]) -> list[Card]:
        return [card for card in cards if card and card not in self.seen]

    def mixed(self, items: Iterable[T]) -> list[T]:
        return list(shuffled(list(items), self.random))

    def stirred(self, cards: Sequence[Card]) -> dict[Card, Card]:
        """Each of the cards in the place of another of them."""
        ring = self.mixed(cards)
        return dict(zip(ring, ring[1:] + ring[:1], strict=True))

    def replace(self, cards: Iterable[Card | None]) -> Round:
        """Change these cards for others that are hidden: if it can, deep in the stock."""
        old = self.mixed(self.hidden(cards))
        deep = self.hidden(self.state.stock[1:])[-2 * len(old) - 6 :]
        spare = deep or [card for card in self.hidden(DECK) if card not in old]
        return renamed(self.round, swaps(zip(old, self.mixed(spare), strict=False)))

    def steps_of(self, kind: type) -> list[int]:
        """Where others have made such requests."""
        made = (
            n for n, request in enumerate(self.round[: len(self.steps)]) if type(request) is kind
        )
        return [n for n in made if getattr(self.round[n], "player", None) != self.viewer]


def nearness(hand: Sequence[Card]) -> list[int]:
    """How many cards the hand has of each of its ranks, most first."""
    return sorted(Counter(card[0] for card in hand).values(), reverse=True)


def other_stock(at: Vantage) -> Round:
    return renamed(at.round, at.stirred(at.hidden(at.state.stock[1:])))


def other_order(at: Vantage) -> Round:
    for number in at.steps_of(Reshuffle)[-1:]:
        placed = at.drawn_by_viewer(since=number)
        order = state_after(at.steps[number]).stock
        names = at.stirred([card for card in order if card not in placed])
        return at.round[:number] + renamed(at.round[number:], names)
    return at.round


def other_hands(at: Vantage) -> Round:
    """Other cards in the hands, but each hand as near to four of a kind as it was."""
    hands = [list(seat.hand) for seat in at.others]
    spare = at.hidden(at.state.stock[1:])
    for hand in at.mixed(hands):
        for place in (place for place, card in enumerate(hand) if card not in at.seen):
            source = spare or at.mixed(hands)[0]
            index = int(at.random.random() * len(source))
            before = nearness(hand), nearness(source)
            hand[place], source[index] = source[index], hand[place]
            alike = nearness(hand) == before[0] and (
                source is spare or nearness(source) == before[1]
            )
            if not alike or hand[place] in at.seen:
                hand[place], source[index] = source[index], hand[place]
    old = [*(card for seat in at.others for card in seat.hand), *at.hidden(at.state.stock[1:])]
    new = [*(card for hand in hands for card in hand), *spare]
    return renamed(renamed(at.round, dict(zip(old, new, strict=True))), _other_fours(at))


def _other_fours(at: Vantage) -> dict[Card, Card]:
    """Another rank for a four of a kind, which no single card could be changed in."""
    free = [rank for rank in at.mixed(RANKS) if at.seen.isdisjoint(four(rank))]
    held = [s.hand[0][0] for s in at.others if four_of_a_kind(s.hand) and s.hand[0][0] in free]
    pairs = zip(held, (rank for rank in free if rank not in held), strict=False)
    return swaps(
        cards for one, other in pairs for cards in zip(four(one), four(other), strict=True)
    )


def nearer_to_four(count: int) -> Callable[[Vantage], Round]:
    """Someone has `count` cards of a rank; or, if someone had as many already, nobody has."""

    def vary(at: Vantage) -> Round:
        ranks_held = (
            at.hidden({*seat.hand} & {*four(rank)}) for seat in at.others for rank in RANKS
        )
        if surplus := [card for cards in ranks_held for card in sorted(cards)[count - 1 :]]:
            return at.replace(surplus)
        seat = at.mixed(at.others)[0]
        ranks = sorted(at.mixed(RANKS), key=lambda rank: -len({*four(rank)} & {*at.state.stock}))
        for rank in ranks:
            wanted = [card for card in at.hidden(four(rank)) if card not in seat.hand]
            spare = [card for card in at.mixed(at.hidden(seat.hand)) if card[0] != rank]
            lacking = count - sum(card[0] == rank for card in seat.hand)
            if 0 < lacking <= min(len(wanted), len(spare)):
                return renamed(at.round, swaps(zip(wanted, spare[:lacking], strict=False)))
        return at.round

    return vary


def wanted_cards(at: Vantage) -> Round:
    """The cards that come next are those that the players collect: bait for a hint."""
    names: dict[Card, Card] = {}
    coming = [(seat, card) for seat in at.own for card in (*seat.waiting[:1], *at.state.stock[:1])]
    coming += [
        (seat, card) for seat in at.others for card in (seat.drawn, *seat.waiting[:1]) if card
    ]
    coming += [(at.state.seats[0], card) for card in at.state.stock[:1]]
    for seat, card in at.mixed(coming):
        wanted = [c for c in at.hidden(four(_collects(seat))) if c not in (*seat.hand, *names)]
        if wanted and card not in (*at.seen, *names):
            names |= swaps([(card, wanted[0])])
    return renamed(at.round, names)


def _collects(seat: Seat) -> str:
    return Counter(card[0] for card in seat.hand).most_common(1)[0][0]


def other_choice(at: Vantage) -> Round:
    """Someone keeps the card that they drew where they had passed it on, or the reverse."""
    for number in at.mixed(at.steps_of(Pass)[-3:])[:1]:
        move, before = at.round[number], at.steps[number].before
        assert isinstance(move, Pass)
        assert before
        drawn, *hand = passable(next(s for s in before.seats if s.player == move.player))
        instead = at.mixed(hand)[0] if move.card == drawn else drawn
        names = swaps([(move.card, instead)])
        if at.seen.isdisjoint(names) or at.random.random() < 0.5:
            # With the two cards changed beforehand, the very same card goes on its way.
            return renamed(at.round[:number], names) + at.round[number:]
        return at.round[:number] + renamed(at.round[number:], names)
    return at.round


def other_taker(at: Vantage) -> Round:
    """Another player takes a spoon. If that needs the taker's hand, the two change hands too."""
    grabs = at.steps_of(Grab)
    for number in at.mixed(grabs)[:1]:
        grab, before = at.round[number], at.steps[number].before
        assert isinstance(grab, Grab)
        assert before
        free = [s for s in before.seats if not s.spoon and s.player != at.viewer]
        taker = next(seat for seat in free if seat.player == grab.player)
        rivals = at.mixed(seat for seat in free if seat is not taker)
        for rival in sorted(rivals, key=lambda seat: not four_of_a_kind(seat.hand))[:1]:
            turned = {grab: Grab(rival.player), Grab(rival.player): grab}
            requests = [turned.get(r, r) if isinstance(r, Grab) else r for r in at.round]
            entitled = four_of_a_kind(rival.hand) or race_is_on(before)
            hands = zip(taker.hand, rival.hand, strict=True)
            return requests if entitled else renamed(requests, swaps(hands))
    return at.round


def all_at_once(at: Vantage) -> Round:
    """Every card that the viewer has not seen, but for the fours that the grabs rest on."""
    racing = race_is_on(at.state)
    kept = {c for seat in at.others if racing and four_of_a_kind(seat.hand) for c in seat.hand}
    names = at.stirred([card for card in at.hidden(DECK) if card not in kept])
    return renamed(renamed(at.round, names), _other_fours(at) if racing else {})
