"""Real games that show a bound to be tight, or a tempting claim to be false.

A witness is run and checked on the engine. It is an example, not a proof.
"""

from collections.abc import Callable, Iterator
from itertools import product
from random import Random

from msgspec import Struct
from msgspec.structs import force_setattr

from spoons import DECK, Action, Deal, Grab, Pass, Reshuffle, Rules, new_game, step
from spoons.rules import PLAYER_COUNTS, WORD_LENGTHS
from spoons_verify.claims.facts import attempt
from spoons_verify.claims.theorem import statement_of
from spoons_verify.claims.whole_game import card_moves
from spoons_verify.play.decks import four
from spoons_verify.play.renaming import requests_of
from spoons_verify.play.scenarios.rounds import longest_game, shortest_game
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Exchange, answer_all

Showing = tuple[bool, list[Exchange]]
"""Whether the game shows what it should, and the game."""


class Witness(Struct, frozen=True):
    name: str
    statement: str
    shown: bool
    trace: list[Exchange]


def witnesses(run: Callable[[Callable[[], Showing]], Showing | None]) -> Iterator[Witness]:
    """`run` gives None for an example that it will not or cannot play to its end."""
    for show in (
        shortest_bound_is_met,
        longest_bound_is_met,
        thirteen_deadlock,
        endless_round,
        grab_against_grab,
        reshuffle_against_discard,
        pass_against_grab,
    ):
        shown, trace = run(show) or (False, [])
        yield Witness(show.__name__, statement_of(show), shown, trace)


def _table(rules: Rules) -> Script:
    return Script(rules, Random(0))


def _meets(bound: Callable[[int, int], int], play: Callable[[Script], None]) -> Showing:
    def rounds_played(script: Script) -> int | None:
        play(script)
        deals = sum(isinstance(each.request, Deal) and not each.error for each in script.exchanges)
        return deals if script.state.phase == "over" else None

    extremes = product(PLAYER_COUNTS, (WORD_LENGTHS[0], 2, 6, WORD_LENGTHS[-1]))
    met = all(rounds_played(_table(Rules(n, "X" * word))) == bound(n, word) for n, word in extremes)
    example = _table(Rules(3))
    play(example)
    return met, example.exchanges


def shortest_bound_is_met() -> Showing:
    """A game has (n-1)L rounds if its winner never loses one (each n; L of 1, 2, 6 and 32)."""
    return _meets(lambda players, letters: (players - 1) * letters, shortest_game)


def longest_bound_is_met() -> Showing:
    """A game has nL-1 rounds if its winner ends one letter short (the same n and L)."""
    return _meets(lambda players, letters: players * letters - 1, longest_game)


def thirteen_deadlock() -> Showing:
    """With 13 players, forced past the limit, no card can move after the deal."""
    rules = Rules(PLAYER_COUNTS[-1])
    force_setattr(rules, "players", PLAYER_COUNTS[-1] + 1)
    state = step(new_game(rules), Deal(DECK)).state
    # No trace: a header for 13 players is refused.
    return state.phase == "play" and not any(attempt(state, a) for a in card_moves(state)), []


def endless_round() -> Showing:
    """Fair turns do not end a round: all pass on every card, and the very same state recurs."""
    script = _table(Rules(12))
    script.deal()
    start = script.state
    for position in script.positions:
        script.drain(position)
    script.do(Reshuffle(script.state.discard))
    return script.state == start and not any(e.error for e in script.exchanges), script.exchanges


def _order_matters(script: Script, *actions: Action) -> Showing:
    """Two games, in which two actions that are both possible are made in either order."""
    start = requests_of(script.exchanges)
    one, other = ([*answer_all([*start, *order])] for order in (actions, actions[::-1]))
    possible = all(attempt(script.state, action) for action in actions)
    return possible and one[-1].after != other[-1].after, one + other


def grab_against_grab() -> Showing:
    """Order matters between two grabs: whoever is later to the last spoon gets the letter."""
    script = _table(Rules(3))
    script.deal({0: four("A")})
    script.grab(0)
    return _order_matters(script, Grab(1), Grab(2))


def reshuffle_against_discard() -> Showing:
    """Order matters between a reshuffle and a discard, which makes the shuffle a wrong one."""
    script = _table(Rules(2))
    script.deal()
    script.drain(0)
    script.relay(1)
    script.draw(1)
    return _order_matters(script, Reshuffle(script.state.discard), Pass(1, script.seats[1].hand[0]))


def pass_against_grab() -> Showing:
    """Under `any_hand`, order matters between a pass that makes four of a kind and a grab."""
    script = _table(Rules(3, false_grab="any_hand"))
    script.deal({0: ("7C", "7D", "7H", "KS")}, top=("7S",))
    script.draw(0)
    return _order_matters(script, Pass(0, "KS"), Grab(1))
