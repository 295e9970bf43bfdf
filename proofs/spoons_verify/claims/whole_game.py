"""The game as a whole: a round can always be won, how long it all takes, and what commutes."""

from collections.abc import Iterator
from typing import Any

from spoons import Action, Deal, Draw, Grab, Pass, Reshuffle, State
from spoons_verify.claims.experiments import Pursuit, Race, Snapshot, Start, Transition
from spoons_verify.claims.facts import entitled, on_table, someone_has_four, spoon_is_gone
from spoons_verify.claims.grounds import allowed
from spoons_verify.claims.refusals import reshuffle_of
from spoons_verify.claims.strategy import ACES, aces_collected, distance, holds, is_ace, most_moves
from spoons_verify.claims.theorem import theorem
from spoons_verify.claims.values import PLAYER_COUNTS
from spoons_verify.logic import (
    Number,
    Truth,
    all_of,
    any_of,
    both,
    choose,
    either,
    implies,
    no,
    same,
    size,
    total,
)

GROUP = "The game as a whole"
IN_PLAY = (Draw, Pass, Reshuffle, Grab)

no_deadlock = theorem(
    "no_deadlock",
    "During play some draw, pass or reshuffle is possible; or, only under `when_no_four`, a good "
    "grab.",
    GROUP,
)


def card_moves(state: State) -> Iterator[Action]:
    """A draw and a pass for each seat, and a reshuffle."""
    for seat in state.seats:
        yield Draw(seat.player)
        yield Pass(seat.player, seat.hand[0])
    yield reshuffle_of(state)


@no_deadlock.about(Snapshot, "table.players", when=lambda shot: shot.state.phase == "play")
def something_can_be_done(snapshot: Snapshot) -> Truth:
    state = snapshot.state
    good = (both(allowed(state, Grab(seat.player)), entitled(state, seat)) for seat in state.seats)
    return either(
        any_of(allowed(state, action) for action in card_moves(state)),
        both(state.rules.reshuffle == "when_no_four", any_of(good)),
    )


four_is_in_reach = theorem(
    "four_is_in_reach",
    "From any state of play with n seats, at most 12(2n(52-4n)+1) draws, passes and reshuffles "
    "give somebody four of a kind.",
    GROUP,
    deep=True,
)
"""Until then the last hand lacks an ace. Each move brings that ace nearer, or into the hand."""


def an_ace_is_wanted(pursuit: Pursuit) -> Truth:
    state, wanted = pursuit.before, pursuit.wanted
    lacking = both(is_ace(wanted), no(holds(state.seats[-1], wanted)))
    return both(lacking, aces_collected(state) < len(ACES), no(someone_has_four(state)))


@four_is_in_reach.about(Pursuit, when=an_ace_is_wanted)
def the_move_is_accepted_and_the_measure_falls(pursuit: Pursuit) -> Truth:
    before, wanted, after = pursuit.before, pursuit.wanted, pursuit.after
    if after is None or after.phase != "play" or len(after.seats) != len(before.seats):
        return False
    if not isinstance(pursuit.move, Draw | Pass | Reshuffle):
        return False
    way = distance(before, wanted)
    bounded = both(way >= 1, len(ACES) * way <= most_moves(len(before.seats)))
    if holds(after.seats[-1], wanted):
        return both(bounded, aces_collected(after) > aces_collected(before))
    kept = aces_collected(after) == aces_collected(before)
    return both(bounded, kept, distance(after, wanted) < way)


spoons_stay_taken = theorem(
    "spoons_stay_taken", "Once a spoon is gone, no move puts it back while the round lasts.", GROUP
)


def in_a_scramble(step: Transition[Any]) -> Truth:
    return spoon_is_gone(step.before)


@spoons_stay_taken.on(IN_PLAY, "round.end", when=in_a_scramble, role="support")
def each_holder_keeps_it(step: Transition[Any]) -> Truth:
    if step.after.phase != "play":
        return isinstance(step.action, Grab)
    seats = zip(step.before.seats, step.after.seats, strict=False)
    return all_of(
        both(old.player == new.player, implies(old.spoon, new.spoon)) for old, new in seats
    )


scramble_is_short = theorem(
    "scramble_is_short",
    "Once one of n players has a spoon, all the others may grab, and the round ends within n-2 "
    "more grabs.",
    GROUP,
)


@scramble_is_short.about(Snapshot, "grab.follow", when=lambda shot: spoon_is_gone(shot.state))
def few_spoons_are_left_and_anyone_may_take_one(snapshot: Snapshot) -> Truth:
    state = snapshot.state
    free = (implies(no(seat.spoon), allowed(state, Grab(seat.player))) for seat in state.seats)
    return both(on_table(state) >= 1, on_table(state) <= len(state.seats) - 2, all_of(free))


@scramble_is_short.on(IN_PLAY, "round.end", when=in_a_scramble, role="support")
def each_grab_takes_one_and_nothing_adds_any(step: Transition[Any]) -> Truth:
    left = on_table(step.before) - isinstance(step.action, Grab)
    return (
        both(left >= 1, on_table(step.after) == left) if step.after.phase == "play" else left == 0
    )


game_length = theorem(
    "game_length",
    "A finished game of n players and L letters, which nobody left, has had from (n-1)L to nL-1 "
    "rounds.",
    GROUP,
)


def words(state: State, how_many: Number) -> Number:
    """The letters in that many words, as a sum, since a solver may not decide a product."""
    length = size(state.rules.word)
    return total(choose(how_many > each, length, 0) for each in range(PLAYER_COUNTS[-1]))


def rounds_begun(state: State) -> Number:
    """One round for each letter given, to the seated and to those who are out, and any in play.

    The last two clauses show by induction that this is the number of accepted deals.
    """
    seated = total(seat.letters for seat in state.seats)
    return seated + words(state, size(state.out)) + (state.phase == "play")


@game_length.about(Snapshot, "game.win", when=lambda shot: shot.state.phase == "over")
def the_bounds_hold_at_the_end(snapshot: Snapshot) -> Truth:
    state = snapshot.state
    rounds, players = rounds_begun(state), state.rules.players
    return both(words(state, players - 1) <= rounds, rounds <= words(state, players) - 1)


@game_length.about(Start, role="support")
def no_round_at_first(start: Start) -> Truth:
    return rounds_begun(start.state) == 0


@game_length.on((Deal, *IN_PLAY), "letter.next", role="support")
def only_a_deal_begins_a_round(step: Transition[Action]) -> Truth:
    return rounds_begun(step.after) == rounds_begun(step.before) + isinstance(step.action, Deal)


cards_commute = theorem(
    "cards_commute",
    "Two possible draws or passes by different players give the same state in either order.",
    GROUP,
)


@cards_commute.about(Race, "play.no_turns", when=lambda race: bool(race.ends))
def either_order_gives_one_state(race: Race) -> Truth:
    one, other = race.ends
    return one is not None and other is not None and same(one, other)
