"""Each thing that a player must not learn, in plain words, with the ways to vary it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from random import Random

from spoons import SpoonTaken, State, StockExhausted
from spoons.cards import Card
from spoons_verify.play.twins import variations
from spoons_verify.play.twins.pair import Original, TwinGames, state_after, takers
from spoons_verify.play.twins.variations import Round, Vantage, all_at_once, nearer_to_four

Variation = Callable[[Vantage], Round]

STOCK, NEXT_CARD = "the order of the stock", "the next card of the stock"
DRAWN, DISCARDS = "the card that another player drew", "the discards"
OWN_QUEUE, QUEUES = "the cards in their own queue", "the cards in another player's queue"
HANDS, NEARNESS = "another player's hand", "how near another player is to four of a kind"
ORDER, CHOICE = "the order of a reshuffle", "which card another player chose to pass"
TAKER, ANY_CARDS = "who took a spoon", "something of the cards that are hidden from them"

_MOMENTS_TRIED = 30


def hiding_places(state: State, viewer: int) -> dict[str, list[Card | None]]:
    """The cards that each of the secrets is about, if it is one about a place."""
    others = [seat for seat in state.seats if seat.player != viewer]
    return {
        NEXT_CARD: [*state.stock[:1]],
        DRAWN: [seat.drawn for seat in others],
        OWN_QUEUE: [card for seat in state.seats if seat.player == viewer for card in seat.waiting],
        QUEUES: [card for seat in others for card in seat.waiting],
        DISCARDS: [*state.discard],
        HANDS: [card for seat in others for card in seat.hand],
        STOCK: [*state.stock[1:]],
    }


def _other_cards(secret: str) -> list[Variation]:
    return [lambda at: at.replace(hiding_places(at.state, at.viewer)[secret])]


# Most are varied against the depths of the stock, so the first that gets out is the one to name.
SECRETS: dict[str, list[Variation]] = {
    ORDER: [variations.other_order],
    STOCK: [variations.other_stock],
    NEXT_CARD: _other_cards(NEXT_CARD),
    **{secret: _other_cards(secret) for secret in (DRAWN, OWN_QUEUE, QUEUES, DISCARDS)},
    HANDS: [variations.other_hands],
    NEARNESS: [nearer_to_four(count) for count in (2, 3, 4)],
    CHOICE: [variations.other_choice],
    TAKER: [variations.other_taker],
    ANY_CARDS: [variations.wanted_cards],
}


def secret_at_the_end(twins: TwinGames) -> str:
    """The secret that the twins' last states differ in, besides the depths of the stock."""
    first, second = (game[-1] for game in twins.games)
    if takers(first) != takers(second):
        return TAKER
    ours, theirs = (hiding_places(state_after(s), twins.original.viewer) for s in (first, second))
    differing = [secret for secret in ours if ours[secret] != theirs[secret]]
    if len(differing) == 1 or differing[1:] == [STOCK]:
        return differing[0]
    return ANY_CARDS if differing else twins.secret


def varied(
    original: Original, secret: str, vary: Variation, step: int, random: Random
) -> TwinGames | None:
    """A twin that differs in the secret at that step, and lasts at least until then."""
    requests = vary(Vantage(original, step, random))
    twins = original.twin(requests, secret) if requests != original.round else None
    return twins if twins and len(twins.other) > step else None


def alone(original: Original, secrets: Iterable[str], random: Random) -> Iterator[TwinGames]:
    """A twin for each way to vary each of the secrets, as far as the game has them."""
    for secret in secrets:
        for vary in SECRETS[secret]:
            tries = (varied(original, secret, vary, n, random) for n in _moments(original, random))
            yield from islice(filter(None, tries), 1)


def together(original: Original, random: Random) -> Iterator[TwinGames]:
    """For each turning point, a twin in which every card differs that is hidden until then."""
    steps = turning_points(original)
    return filter(None, (varied(original, ANY_CARDS, all_at_once, n, random) for n in steps))


def _moments(original: Original, random: Random) -> list[int]:
    """A late one, since a twin is compared at every step up to it; failing that, others."""
    looks = original.looks
    chosen = round((1 - random.random() ** 2) * (len(looks) - 1))
    return [looks[chosen], looks[-1], *looks[:chosen][::-1][:_MOMENTS_TRIED]]


def turning_points(original: Original) -> list[int]:
    """The deal, the first spoon, the stock's last card, and the end."""
    steps = {original.looks[0], original.looks[-1]}
    for kind in SpoonTaken, StockExhausted:
        such = (n for n in original.looks if kind in map(type, original.game[n].events or ()))
        steps.update(islice(such, 1))
    return sorted(steps)
