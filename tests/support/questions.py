"""Questions about ranks, places and the word. Each docstring starts with the true answer."""

from spoons import (
    DECK,
    Deal,
    Discarded,
    Drew,
    LetterGiven,
    Reshuffle,
    four_of_a_kind,
)
from spoons_verify.properties import invariant, step_claim

ACES = {"AC", "AD", "AH", "AS"}


def held(state):
    return [card for seat in state.seats for card in seat.hand]


@invariant
def the_top_card_is_not_held(state):
    """True."""
    return not state.stock or state.stock[0] not in held(state)


@invariant
def the_ends_of_the_stock_differ(state):
    """True."""
    return len(state.stock) < 2 or state.stock[0] != state.stock[-1]


@invariant
def the_last_discard_is_not_in_the_stock(state):
    """True."""
    return not state.discard or state.discard[-1] not in state.stock


@invariant
def the_front_of_a_queue_is_in_it_and_nowhere_else(state):
    """True."""
    return all(
        seat.waiting[0] in seat.waiting and seat.waiting[0] != seat.drawn
        for seat in state.seats
        if seat.waiting
    )


@invariant
def a_stock_of_one_has_its_card_on_top(state):
    """True."""
    return len(state.stock) != 1 or "KS" not in state.stock or state.stock[0] == "KS"


@invariant
def the_first_one_out_has_no_seat(state):
    """True."""
    return not state.out or all(seat.player != state.out[0] for seat in state.seats)


@invariant
def four_of_a_kind_leaves_none_to_draw(state):
    """True."""
    return not any(
        four_of_a_kind(seat.hand) and seat.drawn is not None and seat.drawn[0] == seat.hand[0][0]
        for seat in state.seats
    )


@invariant
def four_of_a_kind_has_every_suit(state):
    """True."""
    fours = [seat.hand for seat in state.seats if four_of_a_kind(seat.hand)]
    return all(len({card[1] for card in hand}) == 4 for hand in fours)


@invariant
def at_most_four_kings_are_held(state):
    """True."""
    return sum(card[0] == "K" for card in held(state)) <= 4


@invariant
def two_players_never_have_three_of_one_rank(state):
    """True."""
    one, other = state.seats[0].hand, state.seats[-1].hand
    return state.phase != "play" or any(
        sum(card[0] == one[0][0] for card in hand) < 3 for hand in (one, other)
    )


@invariant
def four_aces_in_hand_leave_none_in_the_stock(state):
    """True."""
    if state.phase == "play" and all(card.startswith("A") for card in state.seats[0].hand):
        return not any(ace in state.stock for ace in ACES)
    return True


@invariant
def no_queen_is_both_in_the_stock_and_discarded(state):
    """True."""
    return all(state.stock.count("Q" + s) + state.discard.count("Q" + s) <= 1 for s in "CDHS")


@invariant
def every_card_has_a_rank_and_a_suit(state):
    """True."""
    return all(card[0] in "A23456789TJQK" and card[1] in {*"CDHS"} for card in held(state))


@invariant
def the_top_card_is_a_card(state):
    """True."""
    return not state.stock or state.stock[0] in DECK


@step_claim
def a_drawn_card_leaves_the_stock(before, action, after, events):
    """True."""
    return all(event.card not in after.stock for event in events if isinstance(event, Drew))


@step_claim
def a_discarded_card_was_not_there_before(before, action, after, events):
    """True."""
    return not isinstance(events[0], Discarded) or events[0].card not in before.discard


@step_claim
def a_deal_gives_no_card_twice(before, action, after, events):
    """True."""
    return not isinstance(action, Deal) or after.stock[0] not in after.seats[0].hand


@step_claim
def a_reshuffle_puts_a_discard_on_top(before, action, after, events):
    """True."""
    return not isinstance(action, Reshuffle) or after.stock[0] in before.discard


@step_claim
def a_letter_is_of_the_word(before, action, after, events):
    """True."""
    return all(e.letter in before.rules.word for e in events if isinstance(e, LetterGiven))


@invariant
def pig_leaves_two_letters_at_most(state):
    """True."""
    return state.rules.word != "PIG" or all(seat.letters <= 2 for seat in state.seats)


@invariant
def nobody_seated_has_spelt_the_word(state):
    """True."""
    word = state.rules.word
    return all(word[: seat.letters] != word for seat in state.seats)


@invariant
def nobody_wins_at_horse(state):
    """False."""
    return not (state.rules.word == "HORSE" and state.phase == "over")


@invariant
def nobody_is_out_with_a_q_in_the_word(state):
    """False."""
    return not state.out or "Q" not in state.rules.word or not state.rules.word.endswith("ZZ")


@step_claim
def nobody_gets_a_w_as_a_fourth_letter(before, action, after, events):
    """False."""
    fourth = any(seat.letters == 4 for seat in after.seats)
    return not (fourth and any(isinstance(e, LetterGiven) and e.letter == "W" for e in events))


@invariant
def player_one_never_holds_four_jacks_at_donkey(state):
    """False."""
    return state.rules.word != "DONKEY" or not any(
        seat.player == 1 and seat.hand and all(card[0] == "J" for card in seat.hand)
        for seat in state.seats
    )


@invariant
def the_stock_never_starts_with_three_sevens_and_ends_with_one(state):
    """False."""
    stock = state.stock
    return len(stock) < 9 or any(card[0] != "7" for card in (*stock[:3], stock[-1]))


@invariant
def two_given_cards_never_queue_in_turn(state):
    """False."""
    return all(seat.waiting[:3] != ("9H", "2C", "QD") for seat in state.seats)


@step_claim
def no_deck_starts_with_two_red_queens(before, action, after, events):
    """False."""
    return not isinstance(action, Deal) or action.deck[:2] != ("QH", "QD")


@invariant
def nobody_has_four_letters(state):
    """False."""
    return all(seat.letters != 4 for seat in state.seats)
