"""The game as a whole: it never sticks, how long it is, and what may be reordered."""

from collections.abc import Iterator

from spoons import Action, Deal, Draw, Pass, Reshuffle, State
from spoons.rules import PLAYER_COUNTS
from spoons_verify.claims.experiments import Race, Snapshot, Start, Transition, attempt
from spoons_verify.claims.theorem import part_of, theorem
from spoons_verify.logic import Number, Truth, both, choose, same, size, total

GROUP = "The game as a whole"


def card_moves(state: State) -> Iterator[Action]:
    """A draw and a pass for each seat, and a reshuffle."""
    for seat in state.seats:
        yield Draw(seat.player)
        yield Pass(seat.player, seat.hand[0])
    yield Reshuffle(state.discard)


@theorem(GROUP, Snapshot, "table.players", "reshuffle.when")
def no_deadlock(snapshot: Snapshot) -> Truth | None:
    """During play, some draw, pass or reshuffle is always possible."""
    state = snapshot.state
    if state.phase != "play":
        return None
    return any(attempt(state, action) for action in card_moves(state))


def words(state: State, how_many: Number) -> Number:
    """The letters in that many words, as a sum, since a solver may not decide a product."""
    length = size(state.rules.word)
    return total(choose(how_many > each, length, 0) for each in range(PLAYER_COUNTS[-1]))


def rounds_begun(state: State) -> Number:
    """One round for each letter given, to the seated and to those who are out, and any in play."""
    seated = total(seat.letters for seat in state.seats)
    return seated + words(state, size(state.out)) + (state.phase == "play")


@theorem(GROUP, Snapshot, "letter.next", "game.win")
def game_length(snapshot: Snapshot) -> Truth | None:
    """A finished game of n players and L letters has had from (n-1)L to nL-1 rounds.

    The two parts below show by induction that `rounds_begun` is the number of accepted deals.
    """
    state = snapshot.state
    if state.phase != "over":
        return None
    rounds, players = rounds_begun(state), state.rules.players
    return both(words(state, players - 1) <= rounds, rounds <= words(state, players) - 1)


@part_of(game_length, Start)
def no_round_at_first(start: Start) -> Truth:
    return rounds_begun(start.state) == 0


@part_of(game_length, Transition)
def only_a_deal_begins_a_round(step: Transition[Action]) -> Truth | None:
    if step.refusal:
        return None
    return rounds_begun(step.after) == rounds_begun(step.before) + isinstance(step.action, Deal)


@theorem(GROUP, Race, "play.no_turns", "play.sequence", deep=True)
def cards_commute(race: Race) -> Truth | None:
    """Two possible draws or passes by different players give the same state in either order."""
    if not race.ends:
        return None
    one, other = race.ends
    return one is not None and other is not None and same(one.state, other.state)
