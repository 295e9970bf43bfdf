"""Verdicts of every kind, built without a port or a file."""

from msgspec.structs import replace

from spoons import DECK, Deal, Draw, Pass, Reshuffle, Rules
from spoons.state import with_item
from spoons_verify.protocol.exchange import answer, answer_all
from spoons_verify.protocol.wire import table_of
from spoons_verify.reports.failure import Failure, Twin
from spoons_verify.reports.verdict import CheckVerdict

RULES = ["deal.order", "draw.stock", "queue.order", "grab.once", "grab.false", "game.win"]


def queued(players=3, cards=8, deck=DECK):
    """A game in which the dealer has passed that many cards to player 1."""
    game = [*answer_all([Rules(players), Deal(deck)])]
    for card in game[-1].after.stock[:cards]:
        for action in Draw(0), Pass(0, card):
            game.append(answer(game[-1].after, action))
    return game


def with_seat(state, position, **fields):
    seat = replace(state.seats[position], **fields)
    return replace(table_of(state), seats=with_item(state.seats, position, seat))


def wrong_queue(players=3, cards=8, **more):
    """The last two cards of a queue have changed places."""
    game = queued(players, cards)
    right = game[-1].after.seats[1].waiting
    wrong = (*right[:-2], right[-1], right[-2])
    message = "state.seats[1].waiting has the right cards in the wrong order"
    state = with_seat(game[-1].after, 1, waiting=wrong)
    values = "state.seats[1].waiting", right, wrong
    return Failure("queue.order", message, *values, state=state, game=game, **more)


def leak():
    """Player 0 is shown the first card of player 1, which is AC in one game and KS in the other."""
    one, other = queued(cards=1), queued(cards=1, deck=(DECK[-1], *DECK[1:-1], DECK[0]))
    views = [{"seats": 3, "peek": card} for card in ("AC", "KS")]
    twin = Twin(other, 0, (views[0], views[1]))
    message = "player 0 can tell the hand of player 1"
    return Failure("view.secrets", message, "view.peek", "AC", "KS", game=one, twin=twin)


def on_a_port(*failures, stale=(), warning=None, error=None, strict=False, checked=100):
    verdict = CheckVerdict("conform", strict=strict)
    verdict.rerun = ["spoons", "conform", "--", "node", "my port.js"]
    verdict.cover(RULES, untested=["game.win"], stale=stale)
    for failure in failures:
        verdict.fail(failure)
    verdict.limit("Concurrency is not tested.")
    if warning:
        verdict.warn(warning, stderr=["leaked 8 bytes"])
    if error:
        verdict.error(error)
    verdict.conclude("my-port", f"{checked} steps", checked=checked)
    return verdict


def on_games(*games):
    """As for a trace of these right games."""
    verdict = CheckVerdict("replay", keeps_moves=True)
    for number, game in enumerate(games, 1):
        for exchange in game:
            verdict.move(number, exchange, None)
        verdict.end_game(number, f"log, game {number}", "right", "passed")
    verdict.conclude("log", "all right", checked=len(games))
    return verdict


def long_game(moves=20_000):
    """One round of four players, who all pass on whatever they draw."""
    game = [*answer_all([Rules(4), Deal(DECK)])]
    while len(game) <= moves:
        if not (state := game[-1].after).stock:
            game.append(answer(state, Reshuffle(state.discard)))
        card = game[-1].after.stock[0]
        for action in (each for p in range(4) for each in (Draw(p), Pass(p, card))):
            game.append(answer(game[-1].after, action))
    return game
