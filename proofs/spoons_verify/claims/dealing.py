"""Which rules make a game, how it starts, and what a deal does."""

from typing import Any

from spoons import Deal, Dealt, Rules
from spoons_verify.claims.contract import changes_only
from spoons_verify.claims.experiments import Making, Start, Transition
from spoons_verify.claims.facts import is_cleared, players
from spoons_verify.claims.theorem import theorem
from spoons_verify.claims.values import DEALER, HAND_SIZE, PLAYER_COUNTS, WORD_LENGTHS
from spoons_verify.logic import Number, Truth, all_of, both, either, is_a, no, same, size

new_game = theorem(
    "new_game",
    "Just the rules in range make a game, which starts with all seated from 0 up and no letters.",
    foundation=True,  # The other proofs are about the rules in range.
)


def within(number: Number, allowed: range) -> Truth:
    return both(number >= allowed[0], number <= allowed[-1])


def players_fit(making: Making) -> Truth:
    given: dict[str, Any] = making.given
    return making.kind is Rules and within(given["players"], PLAYER_COUNTS)


def word_fits(making: Making) -> Truth:
    given: dict[str, Any] = making.given
    return making.kind is Rules and within(size(given["word"]), WORD_LENGTHS)


def the_count_decides(making: Making) -> Truth:
    return making.kind is Rules and either(word_fits(making), no(players_fit(making)))


@new_game.about(Making, "table.players", when=the_count_decides)
def two_to_twelve_play(making: Making) -> Truth:
    return players_fit(making) == (making.made is not None)


@new_game.about(Making, "table.word", when=players_fit)
def the_word_has_1_to_32_letters(making: Making) -> Truth:
    return word_fits(making) == (making.made is not None)


@new_game.about(Start, "spoons.count", fields=("spoons",))
def there_is_a_spoon_too_few(start: Start) -> Truth:
    return start.state.spoons == start.rules.players - 1


@new_game.about(Start, "game.start")
def nothing_has_happened(start: Start) -> Truth:
    state = start.state
    return both(
        state.phase == "deal",
        same(players(state.seats), tuple(range(start.rules.players))),
        all_of(seat.letters == 0 for seat in state.seats),
        size(state.out) == 0,
        is_cleared(state),
    )


@new_game.about(Start, "table.seating")
def everyone_has_a_seat(start: Start) -> Truth:
    return len(start.state.seats) == start.rules.players


deal_order = theorem(
    "deal_order",
    "A deal gives out the deck singly from the dealer's left, and the rest is the stock.",
)


@deal_order.on(Deal, "deal.order", fields=("hand", "stock", "phase", "events"))
def dealt_singly_from_the_left(step: Transition[Deal]) -> Truth:
    deck, seats, seated = step.action.deck, step.after.seats, len(step.before.seats)
    turns = [(position - 1) % seated for position in range(seated)]
    hands = tuple([deck[turn : HAND_SIZE * seated : seated] for turn in turns])
    return both(
        same(tuple([seat.hand for seat in seats]), hands),
        same(step.after.stock, deck[HAND_SIZE * seated :]),
        step.after.phase == "play",
        len(step.events) == 1
        and is_a(step.events[0], Dealt, dealer=step.before.seats[DEALER].player),
    )


@deal_order.on(Deal, "cards.hand", fields=("hand",))
def each_hand_is_full(step: Transition[Deal]) -> Truth:
    return all_of(size(seat.hand) == HAND_SIZE for seat in step.after.seats)


@deal_order.on(Deal, "deal.order", role="frame")
def a_deal_moves_only_cards(step: Transition[Deal]) -> Truth:
    hands = dict.fromkeys(range(len(step.before.seats)), ("hand",))
    return changes_only(step, "phase", "stock", seats=hands)
