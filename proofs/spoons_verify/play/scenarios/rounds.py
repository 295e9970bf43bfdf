"""Scenarios of letters, eliminations and whole games."""

from itertools import product

from spoons import Draw
from spoons_verify.play.decks import shuffled
from spoons_verify.play.scenarios.scenario import Scenarios
from spoons_verify.play.script import Script

SCENARIOS = Scenarios()


@SCENARIOS.add(3, "NO", option="next_dealer")
def eliminations(script: Script) -> None:
    """Each player goes out by a false grab and by being slow, and the others play on."""
    causes = (True, False) if script.can_lose_by_false_grab else (False,)
    for player, false_grab in script.some(list(product(range(script.rules.players), causes))):
        script.restart()
        script.knock_out(player, false_grab=false_grab)
        if script.state.phase != "over":
            script.deal_shuffled()
            script.probe(Draw(player))
            script.bring_card_to(len(script.seats))


@SCENARIOS.add(9, "X", option="next_dealer")
def shortest_game(script: Script) -> None:
    """A whole game in which the winner never loses a round."""
    for player in _shuffled_players(script)[1:]:
        script.knock_out(player, false_grab=script.pick((True, True, False)))
    script.expect(script.state.phase == "over", "the game is won")


@SCENARIOS.add(3, "ȚĂ🥄Ă", option="next_dealer")
def longest_game(script: Script) -> None:
    """A whole game in which everyone comes within a letter of going out."""
    players = _shuffled_players(script)
    for player in players * (len(script.rules.word) - 1) + players[1:]:
        script.lose_round(player, false_grab=True)
    script.expect(script.state.phase == "over", "the game is won")


@SCENARIOS.add(2, "x\u0301👍🏽Țß" + "🥄" * 26)
def spelling(script: Script) -> None:
    """One player spells the whole word, a code point at a time."""
    script.knock_out(0, false_grab=True)


def _shuffled_players(script: Script) -> tuple[int, ...]:
    return shuffled(range(script.rules.players), script.random)
