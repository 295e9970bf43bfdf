"""The one order of "smaller"."""

from operator import ne
from typing import NamedTuple

from spoons import Deal, Rules
from spoons_verify.play.decks import stacked
from spoons_verify.play.renaming import shuffled_in
from spoons_verify.protocol.exchange import Exchange, Game
from spoons_verify.protocol.options import OPTIONS

Games = tuple[Game, ...]
"""What shows a fault: one series of steps, or twins, which are as long as each other."""


class Size(NamedTuple):
    """An earlier field outweighs all the later ones."""

    games: int
    players: int
    steps: int
    letters: int
    odd_rules: int
    cards_that_differ: int
    odd_decks: int


def size(games: Games) -> Size:
    first, last = games[0], games[-1]
    state = first[-1].after
    rules = state.rules if state else Rules(2)
    odd = [getattr(rules, name) != option.default for name, option in OPTIONS.items()]
    return Size(
        games=sum(step.starts_game for step in first),
        players=rules.players,
        steps=len(first),
        letters=len(rules.word),
        odd_rules=sum(odd) + (rules.word != plain_word(rules)),
        cards_that_differ=0 if first is last else sum(map(_cards_that_differ, first, last)),
        odd_decks=sum(plain_deal(step) not in (None, step.request) for step in first),
    )


def _cards_that_differ(one: Exchange, other: Exchange) -> int:
    return sum(map(ne, shuffled_in(one.request), shuffled_in(other.request)))


def plain_word(rules: Rules) -> str:
    return Rules(rules.players).word[: len(rules.word)]


def plain_deal(step: Exchange) -> Deal | None:
    """The dullest deal that could stand in the place of this step, if it is a deal."""
    if step.before and step.events and isinstance(step.request, Deal):
        return Deal(stacked(len(step.before.seats), {}))
    return None
