"""Each thing that a player must not learn, with the ways to change it and leave the rest as it is.

A variation gives other requests for the last round. Whether they make a twin is for the engine
to say.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from random import Random
from statistics import mode
from typing import TypeVar

from spoons import DECK, Drew, Grab, Pass, Reshuffle, SpoonTaken, StockExhausted, four_of_a_kind
from spoons.cards import RANKS, Card
from spoons.passing import passable
from spoons.state import State
from spoons_verify.play.capabilities import race_is_on
from spoons_verify.play.decks import four, shuffled
from spoons_verify.play.renaming import renamed, swaps
from spoons_verify.play.twins.pair import Original, TwinGames, state_after
from spoons_verify.protocol.exchange import Request

R = TypeVar("R", Pass, Grab, Reshuffle)

Round = list[Request]

_MOMENTS_TRIED = 30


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
        """Those of the cards that the viewer has not seen, in a random order."""
        return [*shuffled([card for card in cards if card and card not in self.seen], self.random)]

    def replace(self, cards: Iterable[Card | None]) -> Round:
        """Change these cards for others that are hidden: if it can, deep in the stock."""
        old = self.hidden(cards)
        deep = self.hidden(self.state.stock[1:][-2 * len(old) - 6 :])
        spare = deep or [card for card in self.hidden(DECK) if card not in old]
        return renamed(self.round, swaps(zip(old, spare, strict=False)))

    def others_requests(self, kind: type[R]) -> list[tuple[int, R, State]]:
        """Each that is not the viewer's, with its number and the state that it was made in."""
        return [
            (number, step.request, step.before)
            for number, step in enumerate(self.steps)
            if isinstance(step.request, kind) and step.before
            if getattr(step.request, "player", None) != self.viewer
        ]


def _rotated(cards: Sequence[Card]) -> dict[Card, Card]:
    """Each of the cards in the place of the next."""
    return dict(zip(cards, [*cards[1:], *cards[:1]], strict=True))


def other_order(at: Vantage) -> Round:
    for number, reshuffle, _ in at.others_requests(Reshuffle)[-1:]:
        placed = at.drawn_by_viewer(since=number)
        free = shuffled([card for card in reshuffle.order if card not in placed], at.random)
        return at.round[:number] + renamed(at.round[number:], _rotated(free))
    return at.round


def other_hands(at: Vantage) -> Round:
    """Other cards in the hands, but each hand as near to four of a kind as it was."""

    def nearness(names: dict[Card, Card]) -> list[list[int]]:
        ranks = (Counter(names.get(card, card)[0] for card in seat.hand) for seat in at.others)
        return [sorted(counts.values()) for counts in ranks]

    held = [card for seat in at.others for card in seat.hand]
    spare = at.hidden(at.state.stock[1:]) or at.hidden(held)
    names, before = _other_fours(at), nearness({})
    for pair in zip(at.hidden(held), spare, strict=False):
        if names.keys().isdisjoint(pair) and nearness(names | swaps([pair])) == before:
            names |= swaps([pair])
    return renamed(at.round, names)


def _other_fours(at: Vantage) -> dict[Card, Card]:
    """Another rank for each four of a kind, which no single card could be changed in."""
    free = [kind for kind in map(four, shuffled(RANKS, at.random)) if at.seen.isdisjoint(kind)]
    held = [kind for kind in free if any({*seat.hand} == {*kind} for seat in at.others)]
    kinds = zip(held, (kind for kind in free if kind not in held), strict=False)
    return swaps(pair for one, other in kinds for pair in zip(one, other, strict=True))


def nearer_to_four(count: int, at: Vantage) -> Round:
    """Someone has `count` cards of a rank; or, if someone had as many already, nobody has."""
    alike = ([card for card in s.hand if card[0] == rank] for s in at.others for rank in RANKS)
    if surplus := [card for cards in alike for card in at.hidden(cards)[count - 1 :]]:
        return at.replace(surplus)
    hand, kinds = at.random.choice(at.others).hand, map(four, shuffled(RANKS, at.random))
    kind = min(kinds, key=lambda kind: (len(at.seen & {*kind}), len({*kind} - {*at.state.stock})))
    gained = at.hidden(card for card in kind if card not in hand)
    lost = at.hidden(card for card in hand if card not in kind)
    lacking = count - len({*hand} & {*kind})
    return renamed(at.round, swaps(zip(gained[:lacking], lost, strict=False)))


def other_choice(at: Vantage) -> Round:
    """Someone keeps the card that they drew where they had passed it on, or the reverse."""
    for number, move, before in shuffled(at.others_requests(Pass)[-3:], at.random)[:1]:
        drawn, *hand = passable(next(s for s in before.seats if s.player == move.player))
        names = swaps([(move.card, at.random.choice(hand) if move.card == drawn else drawn)])
        if at.seen.isdisjoint(names) or at.random.random() < 0.5:
            # With the two cards changed beforehand, the very same card goes on its way.
            return renamed(at.round[:number], names) + at.round[number:]
        return at.round[:number] + renamed(at.round[number:], names)
    return at.round


def other_taker(at: Vantage) -> Round:
    """Another player takes a spoon. If that needs the taker's hand, the two change hands too."""
    for _, grab, before in shuffled(at.others_requests(Grab), at.random)[:1]:
        free = {s.player: s.hand for s in before.seats if not s.spoon and s.player != at.viewer}
        rivals = shuffled([player for player in free if player != grab.player], at.random)
        for rival in sorted(rivals, key=lambda player: not four_of_a_kind(free[player]))[:1]:
            turned: dict[Request, Request] = {grab: Grab(rival), Grab(rival): grab}
            requests = [turned.get(request, request) for request in at.round]
            if four_of_a_kind(free[rival]) or race_is_on(before):
                return requests
            return renamed(requests, swaps(zip(free[grab.player], free[rival], strict=True)))
    return at.round


def wanted_cards(at: Vantage) -> Round:
    """The cards that come next are those that the players collect: bait for a hint."""
    names: dict[Card, Card] = {}
    for seat in shuffled(at.state.seats, at.random):
        coming = at.hidden((seat.drawn, *seat.waiting[:1], *at.state.stock[:1]))
        kind = four(mode(card[0] for card in seat.hand))
        wanted = at.hidden(card for card in kind if card not in (*seat.hand, *coming))
        names |= swaps(filter(names.keys().isdisjoint, zip(coming, wanted, strict=False)))
    return renamed(at.round, names)


def all_at_once(at: Vantage) -> Round:
    """Every card that the viewer has not seen, but for the fours that the grabs rest on."""
    racing = race_is_on(at.state)
    kept = {c for seat in at.others if racing and four_of_a_kind(seat.hand) for c in seat.hand}
    names = _rotated(at.hidden(card for card in DECK if card not in kept))
    return renamed(renamed(at.round, names), _other_fours(at) if racing else {})


Variation = Callable[[Vantage], Round]

ORDER, NEARNESS = "the order of a reshuffle", "how near another player is to four of a kind"
TAKER, ANY_CARDS = "who took a spoon", "something of the cards that are hidden from them"

# Most are varied against the depths of the stock, so the first that gets out is the one to name.
SECRETS: dict[str, list[Variation]] = {
    ORDER: [other_order],
    "the order of the stock": [
        lambda at: renamed(at.round, _rotated(at.hidden(at.state.stock[1:])))
    ],
    "the next card of the stock": [lambda at: at.replace(at.state.stock[:1])],
    "the card that another player drew": [lambda at: at.replace(s.drawn for s in at.others)],
    "the cards in their own queue": [lambda at: at.replace(c for s in at.own for c in s.waiting)],
    "the cards in another player's queue": [
        lambda at: at.replace(card for seat in at.others for card in seat.waiting)
    ],
    "the discards": [lambda at: at.replace(at.state.discard)],
    "another player's hand": [other_hands],
    NEARNESS: [partial(nearer_to_four, count) for count in (2, 3, 4)],
    "which card another player chose to pass": [other_choice],
    TAKER: [other_taker],
    ANY_CARDS: [wanted_cards],
}


def varied(
    original: Original, secret: str, vary: Variation, steps: Iterable[int], random: Random
) -> Iterator[TwinGames]:
    """For each of the steps, a twin that differs in the secret there, if it lasts until then."""
    for step in steps:
        requests = vary(Vantage(original, step, random))
        twins = original.twin(requests, secret) if requests != original.round else None
        if twins and len(twins.other) > step:
            yield twins


def alone(original: Original, secrets: Iterable[str], random: Random) -> Iterator[TwinGames]:
    """A twin for each way to vary each of the secrets, as far as the game has them."""
    looks = original.looks
    for secret in secrets:
        for vary in SECRETS[secret]:
            # A late step is best, since a twin is compared at every step up to it.
            late = round((1 - random.random() ** 2) * (len(looks) - 1))
            steps = [looks[late], looks[-1], *looks[:late][::-1][:_MOMENTS_TRIED]]
            yield from islice(varied(original, secret, vary, steps, random), 1)


def together(original: Original, random: Random) -> Iterator[TwinGames]:
    """Twins in which all differs that is hidden at the deal, first spoon, last card or end."""
    steps = {original.looks[0], original.looks[-1]}
    for kind in SpoonTaken, StockExhausted:
        such = (n for n in original.looks if kind in map(type, original.game[n].events or ()))
        steps.update(islice(such, 1))
    return varied(original, ANY_CARDS, all_at_once, sorted(steps), random)
