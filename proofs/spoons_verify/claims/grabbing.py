"""Who may take a spoon, and what a grab does that does not end the round."""

from itertools import combinations

from spoons import FalseGrab, Grab, Seat, SpoonTaken
from spoons_verify.claims.contract import changes_only
from spoons_verify.claims.experiments import Hand, Transition
from spoons_verify.claims.facts import entitled, has_four, someone_has_four, spoon_is_gone
from spoons_verify.claims.refusals import comes_first, refused_only_on_its_ground
from spoons_verify.claims.theorem import theorem
from spoons_verify.claims.values import HAND_SIZE
from spoons_verify.logic import (
    Truth,
    all_of,
    any_of,
    both,
    either,
    is_a,
    no,
    rank,
    same,
    top,
    total,
    truth,
)

Grabbing = Transition[Grab]

grab_is_judged = theorem(
    "grab_is_judged",
    "The first spoon needs four of a kind, in the grabber's hand or under `any_hand` in any.",
    foundation=True,  # Other theorems go by the first event to tell a good grab from a false one.
)


def is_judged(step: Grabbing) -> Truth:
    """Whether the grab comes as far as the question of who has four of a kind."""
    return step.before.phase == "play" and step.position >= 0 and no(step.seat.spoon)


def is_first(step: Grabbing) -> Truth:
    return step.before.phase == "play" and step.position >= 0 and not spoon_is_gone(step.before)


def follows(step: Grabbing) -> Truth:
    return both(is_judged(step), spoon_is_gone(step.before))


def with_own_four(step: Grabbing) -> Truth:
    return is_first(step) and has_four(step.seat)


def with_anothers_four(step: Grabbing, option: str) -> Truth:
    return is_first(step) and both(
        step.before.rules.false_grab == option,
        no(has_four(step.seat)),
        someone_has_four(step.before),
    )


def nearly_four(seat: Seat) -> Truth:
    """Whether a drawn or waiting card would make four of a kind, if only it counted."""
    ranks = [rank(card) for card in seat.hand]
    extras = rank(seat.drawn), rank(top(seat.waiting))
    return any_of(total([extra == each for each in ranks]) == HAND_SIZE - 1 for extra in extras)


def with_a_near_miss(step: Grabbing) -> Truth:
    state = step.before
    return is_first(step) and both(
        no(someone_has_four(state)), any_of(map(nearly_four, state.seats))
    )


def with_four_and_a_drawn_card(step: Grabbing) -> Truth:
    return is_first(step) and both(with_own_four(step), truth(step.seat.drawn))


def a_spoon_is_taken(step: Grabbing) -> Truth:
    return bool(step.events) and is_a(step.events[0], SpoonTaken, player=step.seat.player)


def no_spoon_is_taken(step: Grabbing) -> Truth:
    return not any(isinstance(event, SpoonTaken) for event in step.events)


for _rule, _when, _claim in (
    ("grab.follow", follows, a_spoon_is_taken),
    ("grab.first", with_own_four, a_spoon_is_taken),
    ("grab.hand", with_four_and_a_drawn_card, a_spoon_is_taken),
    ("grab.any_hand", lambda step: with_anothers_four(step, "any_hand"), a_spoon_is_taken),
    ("grab.own_hand", lambda step: with_anothers_four(step, "own_hand"), no_spoon_is_taken),
    ("grab.hand", with_a_near_miss, no_spoon_is_taken),
):
    grab_is_judged.on(Grab, _rule, when=_when, outcome="any")(_claim)

refused_only_on_its_ground("too_early")


def is_false(step: Grabbing) -> Truth:
    return is_first(step) and both(comes_first(step, None), no(entitled(step.before, step.seat)))


@grab_is_judged.on(Grab, "grab.false", when=is_false, outcome="any")
def any_other_grab_is_false(step: Grabbing) -> Truth:
    return bool(step.events) and is_a(step.events[0], FalseGrab, player=step.seat.player)


@grab_is_judged.about(Hand, "grab.first")
def four_of_a_kind_is_four_cards_of_one_rank(hand: Hand) -> Truth:
    alike = all_of(rank(one) == rank(other) for one, other in combinations(hand.cards, 2))
    return hand.is_four == both(len(hand.cards) == HAND_SIZE, alike)


play_goes_on = theorem(
    "play_goes_on",
    "Play goes on only after a good grab that is not the last, which moves just that spoon.",
)


def ends_the_round(step: Grabbing) -> Truth:
    return step.loser >= 0


def leaves_a_spoon(step: Grabbing) -> Truth:
    return step.loser < 0


def is_over_or_due_to_be(step: Grabbing) -> Truth:
    return either(ends_the_round(step), step.after.phase != "play")


@play_goes_on.on(Grab, "round.end", when=is_over_or_due_to_be)
def the_round_ends_in_this_very_step(step: Grabbing) -> Truth:
    return ends_the_round(step) and step.after.phase != "play"


@play_goes_on.on(Grab, "grab.first", when=leaves_a_spoon, role="frame")
def only_that_spoon_moves(step: Grabbing) -> Truth:
    return len(step.after.seats) == len(step.before.seats) and both(
        len(step.events) == 1,
        same(step.after.seats[step.position].spoon, True),
        changes_only(step, seats={step.position: ("spoon",)}),
    )
