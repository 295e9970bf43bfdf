"""Who sits where, with which letters and spoons, in every state of every game."""

from collections.abc import Iterator

from spoons import State
from spoons_verify.claims.facts import on_table, players, spoon_is_gone
from spoons_verify.claims.invariants import everything_in, explains, invariant
from spoons_verify.claims.values import PHASES
from spoons_verify.logic import Every, Truth, all_of, both, counts, no, size, total
from spoons_verify.text import counted


@invariant("one_spoon_too_few", "spoons.count")
def one_spoon_too_few(state: State, every: Every) -> Truth:
    """The spoons equal the players still in, minus one."""
    return state.spoons == len(state.seats) - 1


@explains(one_spoon_too_few)
def _wrong_count(state: State) -> Iterator[str]:
    yield f"{counted(state.spoons, 'spoon')} for {counted(len(state.seats), 'player')} still in"


@invariant("spoon_on_table", "round.end")
def spoon_on_table(state: State, every: Every) -> Truth:
    """During play at least one spoon is on the table; outside it nobody holds one."""
    return on_table(state) > 0 if state.phase == "play" else no(spoon_is_gone(state))


@explains(spoon_on_table)
def _held_spoons(state: State) -> Iterator[str]:
    holders = [seat.player for seat in state.seats if seat.spoon]
    if state.phase == "play":
        held = f"{len(holders)} held, {state.spoons} in the game"
        yield f"play goes on with no spoon on the table: {held}"
    else:
        yield from (f"player {p} holds a spoon, though the phase is {state.phase}" for p in holders)


@invariant("seated_or_out", "table.seating")
def seated_or_out(state: State, every: Every) -> Truth:
    """Every player is either seated or out, once, and nobody else is."""
    found = counts((players(state.seats), state.out), every.players)
    return all_of(
        times == both(player >= 0, player < state.rules.players)
        for player, times in zip(every.players, found, strict=True)
    )


@explains(seated_or_out)
def _misplaced_players(state: State) -> Iterator[str]:
    for player in everything_in(state).players:
        if seated_or_out(state, Every((), (player,))):
            continue
        seated, out = players(state.seats).count(player), state.out.count(player)
        if player not in range(state.rules.players):
            yield f"there is no player {player}: numbers run from 0 to {state.rules.players - 1}"
        elif seated == out == 0:
            yield f"player {player} is neither seated nor out"
        elif seated and out:
            yield f"player {player} is both seated and out"
        else:
            yield f"player {player} is {'seated' if seated else 'out'} {seated + out} times"


@invariant("word_not_spelled", "player.out")
def word_not_spelled(state: State, every: Every) -> Truth:
    """A seated player has zero or more letters, but fewer than the word."""
    word = size(state.rules.word)
    return all_of([both(seat.letters >= 0, seat.letters < word) for seat in state.seats])


@explains(word_not_spelled)
def _spelled(state: State) -> Iterator[str]:
    for seat in state.seats:
        if seat.letters not in range(len(state.rules.word)):
            why = ", enough to be out" if seat.letters > 0 else ""
            yield f"player {seat.player} is seated with {counted(seat.letters, 'letter')}{why}"


@invariant("over_when_one_left", "game.win")
def over_when_one_left(state: State, every: Every) -> Truth:
    """The game is over exactly when one player is left."""
    left = len(state.seats)
    return left == 1 if state.phase == "over" else left > 1 and state.phase in PHASES


@explains(over_when_one_left)
def _wrong_phase(state: State) -> Iterator[str]:
    yield f"the phase is {state.phase} with {counted(len(state.seats), 'player')} still in"


@invariant("seats_in_order", "table.seating", helper=True)
def seats_in_order(state: State, every: Every) -> Truth:
    """Leftwards round the table, the numbers rise except for one drop."""
    ring = players(state.seats)
    return total([ring[place - 1] >= player for place, player in enumerate(ring)]) <= 1


@explains(seats_in_order)
def _out_of_order(state: State) -> Iterator[str]:
    yield f"the players sit out of order: {', '.join(map(str, players(state.seats)[:13]))}"


@invariant("players_add_up", "table.seating", helper=True)
def players_add_up(state: State, every: Every) -> Truth:
    """The seated and those who are out add up to the number of players."""
    return size(state.out) + len(state.seats) == state.rules.players


@explains(players_add_up)
def _wrong_total(state: State) -> Iterator[str]:
    yield f"{len(state.seats)} seated and {len(state.out)} out do not make {state.rules.players}"
