"""What a grab does: who may, who loses, who goes out and who deals next.

The invariants add the rest: between rounds no card is anywhere, and nobody holds a spoon.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from itertools import pairwise

from spoons import (
    Eliminated,
    Event,
    FalseGrab,
    GameWon,
    Grab,
    LetterGiven,
    Seat,
    SpoonRemoved,
    SpoonTaken,
    State,
)
from spoons.state import DEALER
from spoons_verify.claims.contract import actor, changes_only, contract
from spoons_verify.claims.experiments import Transition
from spoons_verify.claims.theorem import Claim
from spoons_verify.logic import (
    Number,
    Truth,
    all_of,
    any_of,
    both,
    choose,
    either,
    implies,
    same,
    size,
    total,
)


def has_four(seat: Seat) -> Truth:
    return all_of(one[0] == other[0] for one, other in pairwise(seat.hand))


def entitled(state: State, seat: Seat) -> Truth:
    """Whether the rules let this seat take a spoon."""
    return either(
        any_of(other.spoon for other in state.seats),
        has_four(seat),
        both(state.rules.false_grab == "any_hand", any_of(map(has_four, state.seats))),
    )


@lru_cache(maxsize=1)  # Several contracts ask about the same step in a row.
def loser_of(step: Transition[Grab]) -> Seat | None:
    """Who must lose the round by this grab: a false grabber, or the only seat left without.

    The first event tells whether the grab was false, as `grab_is_judged` shows.
    """
    state, (_, grabber) = step.before, actor(step)
    if isinstance(step.events[0], FalseGrab):
        return grabber
    others = [seat for seat in state.seats if seat is not grabber]
    if total(seat.spoon for seat in others) < len(others) - 1:
        return None
    return next(seat for seat in others if not seat.spoon)


def goes_out(state: State, loser: Seat) -> Truth:
    return loser.letters + 1 == size(state.rules.word)


def scoring(*rules: str) -> Callable[[Callable[[Transition[Grab], Seat], Truth]], Claim]:
    """Register a contract about every grab that must end the round, given the seat that loses."""

    def register(clause: Callable[[Transition[Grab], Seat], Truth]) -> Claim:
        @wraps(clause)
        def claim(step: Transition[Grab]) -> Truth | None:
            loser = loser_of(step)
            return None if loser is None else clause(step, loser)

        return contract(Grab, *rules)(claim)

    return register


@contract(
    Grab, "grab.first", "grab.hand", "grab.follow", "grab.false", "grab.own_hand", "grab.any_hand"
)
def grab_is_judged(step: Transition[Grab]) -> Truth:
    """The first spoon needs four of a kind, in the grabber's hand or under `any_hand` in any."""
    _, seat = actor(step)
    verdict = SpoonTaken if entitled(step.before, seat) else FalseGrab
    return same(step.events[0], verdict(seat.player))


@contract(Grab, "grab.stealth", "round.end")
def play_goes_on(step: Transition[Grab]) -> Truth:
    """Play goes on only after a good grab that is not the last, which moves just that spoon."""
    if loser_of(step) is not None:
        return step.after.phase != "play"
    position, _ = actor(step)
    return both(
        same(step.after.seats[position].spoon, True),
        changes_only(step, seats={position: ("spoon",)}),
        len(step.events) == 1,
    )


def letters_of(state: State, player: int) -> Number:
    return total(choose(seat.player == player, seat.letters, 0) for seat in state.seats)


@scoring("round.loser", "grab.false", "letter.next")
def one_letter(step: Transition[Grab], loser: Seat) -> Truth:
    """The false grabber, or the one player without a spoon, gets a letter; nobody else does."""
    return all_of(
        implies(
            any_of(seat.player == player for seat in step.after.seats),
            letters_of(step.after, player)
            == letters_of(step.before, player) + (player == loser.player),
        )
        for player in step.every.players
    )


@scoring("player.out", "spoons.removal", "round.end", "game.win")
def elimination(step: Transition[Grab], loser: Seat) -> Truth:
    """The loser goes out exactly on spelling the word, and a spoon leaves only with a player."""
    before, after = step.before, step.after
    leaving = (loser.player,) if goes_out(before, loser) else ()
    return both(
        same(after.out, before.out + leaving),
        after.spoons == before.spoons - len(leaving),
        after.phase == ("deal" if len(before.seats) - len(leaving) > 1 else "over"),
        same(after.rules, before.rules),
    )


@scoring("dealer.left", "dealer.same", "table.seating")
def next_dealer(step: Transition[Grab], loser: Seat) -> Truth:
    """The deal moves to the next player still in; under `same`, only if the dealer is out."""
    state, seats = step.before, step.before.seats
    first = DEALER if state.rules.next_dealer == "same" else DEALER + 1
    gone = loser if goes_out(state, loser) else None
    ring = tuple(seat.player for seat in seats[first:] + seats[:first] if seat is not gone)
    return same(tuple(seat.player for seat in step.after.seats), ring)


@scoring("letter.next", "player.out", "spoons.removal", "game.win")
def scoring_events(step: Transition[Grab], loser: Seat) -> Truth:
    """A round's end reports the word's next letter, then any elimination, spoon and winner."""
    state = step.before
    events: list[Event] = [LetterGiven(loser.player, state.rules.word[loser.letters])]
    if goes_out(state, loser):
        left = [seat for seat in state.seats if seat is not loser]
        events += [Eliminated(loser.player), SpoonRemoved(len(left) - 1)]
        events += [GameWon(left[0].player)] if len(left) == 1 else []
    return same(step.events[1:], tuple(events))
