"""What comes of a player's leaving."""

from spoons import Eliminated, GameWon, Leave, Seat, SpoonRemoved
from spoons_verify.claims.experiments import Transition
from spoons_verify.claims.facts import is_cleared
from spoons_verify.claims.theorem import theorem
from spoons_verify.logic import Truth, both, is_a, same

leaving = theorem(
    "leaving",
    "Whoever leaves is out with a spoon, the round is void, and the deal stays where it was.",
)


def others(step: Transition[Leave]) -> tuple[Seat, ...]:
    return step.before.seats[: step.position] + step.before.seats[step.position + 1 :]


def scores(seats: tuple[Seat, ...]) -> tuple[tuple[int, int], ...]:
    return tuple([(seat.player, seat.letters) for seat in seats])


@leaving.on(Leave, "player.leave", fields=("seats", "player", "letters", "out"))
def the_seat_goes_and_the_round_is_void(step: Transition[Leave]) -> Truth:
    after = step.after
    return len(after.seats) == len(others(step)) and both(
        same(scores(after.seats), scores(others(step))),
        same(after.out, step.before.out + (step.seat.player,)),
        is_cleared(after),
        after.phase == ("deal" if len(others(step)) > 1 else "over"),
    )


@leaving.on(Leave, "spoons.removal", fields=("spoons",))
def a_spoon_goes_too(step: Transition[Leave]) -> Truth:
    gone = len(step.before.seats) - len(step.after.seats)
    return step.after.spoons == step.before.spoons - gone


@leaving.on(Leave, "player.leave", fields=("events",))
def it_is_told_as_an_elimination(step: Transition[Leave]) -> Truth:
    events, left = step.events, others(step)
    return len(events) == 2 + (len(left) == 1) and both(
        is_a(events[0], Eliminated, player=step.seat.player),
        is_a(events[1], SpoonRemoved, remaining=step.after.spoons),
        len(left) > 1 or is_a(events[2], GameWon, player=left[0].player),
    )
