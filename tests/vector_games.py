"""Games that are only vectors. The kit's plan reaches the same corners by its own longer games."""

from itertools import product

from spoons_verify.play.scenarios.scenario import Scenarios

SCENARIOS = Scenarios()


@SCENARIOS.add(2)
def longest_queue(script):
    """All 44 cards of the largest stock wait in one queue, are discarded, and are reshuffled."""
    script.deal_shuffled()
    script.reshuffle()
    script.draw(0)


@SCENARIOS.add(3, "NO")
def cleared_table(script):
    """Rounds and games end with cards drawn, queued and discarded, and none of them comes back."""
    for last_spoon in True, False:
        _litter(script)
        script.grab(0)
        _litter(script)
        if last_spoon:
            script.scramble(1, 2)
        else:
            script.grab(2)
        _litter(script)
        script.restart()
    _litter(script)
    script.scramble(1, 0)
    _litter(script)


def _litter(script):
    """Leave a card in every kind of place, and four of a kind with the second seat."""
    script.deal_four(1, "6")
    script.bring_card_to(len(script.seats))
    for position in reversed(script.positions):
        script.draw(position)
        script.bring_card_to(position)


@SCENARIOS.add(3, "X", option="next_dealer")
def last_spoon(script):
    """The last spoon puts each seat out in turn, and then ends the game for either of the rest."""
    for first_out, second_out in product(script.positions, range(2)):
        script.restart()
        for position in first_out, second_out:
            script.knock_out(script.seats[position].player, false_grab=False)


@SCENARIOS.add(2, "X", option="next_dealer")
def head_to_head(script):
    """Either of two players loses the game, by a false grab and by being slow."""
    for player, false_grab in product(range(2), (True, False)):
        script.restart()
        script.knock_out(player, false_grab=false_grab)


@SCENARIOS.add(9, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdef")
def many_rounds(script):
    """A game of 287 rounds, which is more than one byte can count."""
    *early, winner, second, third = range(script.rules.players)
    for player in early:
        script.knock_out(player, false_grab=True)
    # Three stay past round 256, since with two a count that wraps still names the right dealer.
    for player in (winner, second, third) * (len(script.rules.word) - 1) + (third, second):
        script.lose_round(player, false_grab=True)
