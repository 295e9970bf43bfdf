"""Faults to plant in a copy of the engine, with the theorem and the rule that each must break."""

import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import spoons


class Fault(NamedTuple):
    """`case` is where the prover finds it. A fault has a `rule` if a release-1 port shows it."""

    module: str
    right: str
    wrong: str
    theorem: str | None
    rule: str | None
    case: str = ""


def planted(fault, folder):
    """Copy the engine into the folder, with the fault in it."""
    package = folder / "spoons"
    shutil.copytree(Path(spoons.__file__).parent, package, ignore=shutil.ignore_patterns("*.pyc"))
    source = package / f"{fault.module}.py"
    text = source.read_text(encoding="utf-8")
    assert text.count(fault.right) == 1, f"{fault.right!r} is not in {fault.module} just once"
    source.write_text(text.replace(fault.right, fault.wrong), encoding="utf-8")
    return folder


def port_on(engine):
    """The command for the reference port on another engine."""
    return ["env", f"PYTHONPATH={engine}", sys.executable, "-m", "spoons_verify", "serve"]


DRAW, PASS, RESHUFFLE, GRAB = (
    f"play-transition-{action}" for action in ("draw", "pass", "reshuffle", "grab")
)

# fmt: off
FAULTS = {
    "spoon_not_removed": Fault(
        "scoring", "spoons=state.spoons - 1", "spoons=state.spoons",
        "one_spoon_too_few", "spoons.removal", GRAB),
    "wrong_card_passed_on": Fault(
        "passing", "neighbour.waiting + (card,)", "neighbour.waiting + (drawn,)",
        "each_card_once", "pass.left", PASS),
    "reshuffle_copies": Fault(
        "passing", "stock=order, discard=()", "stock=order",
        "each_card_once", "reshuffle.order", RESHUFFLE),
    "reshuffle_loses": Fault(
        "passing", "stock=order, discard=()", "discard=()",
        "each_card_once", "reshuffle.order", RESHUFFLE),
    "reshuffle_makes_cards": Fault(
        "passing", "stock=order,", "stock=order + ('AS',),",
        "each_card_once", "reshuffle.order", RESHUFFLE),
    "reshuffle_ignores_order": Fault(
        "passing", "stock=order,", "stock=state.discard,",
        "reshuffle", "reshuffle.order", RESHUFFLE),
    "reshuffle_checks_only_length": Fault(
        "passing", "not same_cards(order, state.discard)", "len(order) != len(state.discard)",
        "refusals", "reshuffle.order", RESHUFFLE),
    "swap_leaves_card_in_hand": Fault(
        "passing", "if card != drawn:", "if False:", "each_card_once", "pass.choice", PASS),
    "swap_loses_card": Fault(
        "passing", "+ (card,)  #", "+ ((card,) if card == drawn else ())  #",
        "each_card_once", "pass.left", PASS),
    "last_in_first_out": Fault(
        "passing", "seat.waiting[0], seat.waiting[1:]", "seat.waiting[-1], seat.waiting[:-1]",
        "draw_from_queue", "queue.order", DRAW),
    "queue_jumping": Fault(
        "passing", "neighbour.waiting + (card,)", "(card, *neighbour.waiting)",
        "pass_to_the_left", "queue.order", PASS),
    "queue_has_a_limit": Fault(
        "passing", "+ (card,)  #", "+ ((card,) if len(neighbour.waiting) < 40 else ())  #",
        "each_card_once", "pass.left", PASS),
    "draw_while_looking": Fault(
        "passing", "    if seat.drawn:\n", "    if False:\n",
        "each_card_once", "draw.single", DRAW),
    "cards_stop_with_a_spoon": Fault(
        "passing", "    if seat.drawn:\n", "    if seat.drawn or seat.spoon:\n",
        "refusals", "grab.stealth", f"03-{DRAW}"),
    "no_stock_exhausted": Fault(
        "passing", "(drew, StockExhausted())", "(drew,)",
        "draw_from_stock", "stock.exhausted", DRAW),
    "two_spoons": Fault(
        "grabbing", "    if seat.spoon:", "    if False:", "refusals", "grab.once", f"03-{GRAB}"),
    "spoons_not_put_back": Fault(
        "scoring", "empty_handed(seat.player, seat.letters)",
        "replace(seat, hand=(), drawn=None, waiting=())", "spoon_on_table", "round.end", GRAB),
    "grab_not_checked": Fault(
        "grabbing", " and may_take_spoon(state, seat):\n        return take",
        ":\n        return take",
        "grab_is_judged", "grab.false", GRAB),
    "four_of_a_suit": Fault(
        "cards", "in hand)", "in hand) or all(card[1] == hand[0][1] for card in hand)",
        "grab_is_judged", "grab.false", GRAB),
    "three_of_a_kind": Fault(
        "cards", "in hand)", "in hand[:3])", "grab_is_judged", "grab.false", GRAB),
    "kings_do_not_count": Fault(
        "cards", "in hand)", "in hand) and hand[0][0] != 'K'",
        "grab_is_judged", "grab.first", GRAB),
    "drawn_card_counts": Fault(
        "grabbing", "return four_of_a_kind(seat.hand)",
        "return four_of_a_kind(seat.hand) "
        " or bool(seat.drawn) and four_of_a_kind(seat.hand[:3] + (seat.drawn,))",
        "grab_is_judged", "grab.hand", GRAB),
    "any_hand_ignored": Fault(
        "grabbing", '== "any_hand"', '== "never"', "grab_is_judged", "grab.any_hand", GRAB),
    "dealt_in_blocks": Fault(
        "dealing", "lap * seated + turn", "turn * HAND_SIZE + lap",
        "deal_order", "deal.order", "deal-transition-deal"),
    "deal_in_mid_round": Fault(
        "machine", 'state.phase == "deal" and', 'state.phase != "over" and',
        "refusals", "round.phases", "play-transition-deal"),
    "letter_to_wrong_player": Fault(
        "grabbing", "give_letter(after, loser, events)", "give_letter(after, position, events)",
        "one_letter", "round.loser", GRAB),
    "deal_moves_right": Fault(
        "scoring", "state.seats[1:] + state.seats[:1]", "state.seats[-1:] + state.seats[:-1]",
        "next_dealer", "dealer.left", f"03-{GRAB}"),
    "deal_skips_after_dealer_is_out": Fault(
        "scoring", "gone if loser == DEALER else ", "",
        "next_dealer", "dealer.left", f"03-{GRAB}"),
    "out_in_wrong_order": Fault(
        "scoring", "state.out + (player,)", "(player,) + state.out",
        "elimination", "player.out", GRAB),
    "letter_past_the_word": Fault(
        "scoring", "word[seat.letters]", "word[seat.letters + 1]", "step_is_total", None, GRAB),
    "always_the_first_letter": Fault(
        "scoring", "word[seat.letters]", "word[0]", "scoring_events", "letter.next", GRAB),
    "letters_in_utf16": Fault(
        "scoring", "== len(word)", "== len(word.encode('utf-16-le')) // 2",
        None, "player.out", GRAB),
    "out_player_is_unknown": Fault(
        "machine", "< state.rules.players", "< len(state.seats)",
        "refusals", "refusal.player", DRAW),
    "refusals_in_wrong_order": Fault(
        "passing", "    if state.stock:\n", "    if state.stock and state.discard:\n",
        "refusals", "refusal.order", RESHUFFLE),
    "legal_omits_the_drawn_card": Fault(
        "machine", "in passable(seat):", "in passable(seat)[1:]:",
        "legal_moves", "moves.legal", "play-listing"),
    "thirteen_players": Fault(
        "rules", "range(2, 13)", "range(2, 14)", "new_game", "table.players", "making-rules"),
    "view_shows_who_took_a_spoon": Fault(
        "views", "bool(seat.drawn)", "seat.spoon", "no_leaks", None, "03-play-twins-view"),
    "passed_card_face_up": Fault(
        "views", "HiddenPass(event.player, event.to)", "event",
        "no_leaks_in_events", None, "sighting-passed-dealt"),
    "early_grab_never_refused": Fault(
        "grabbing", '== "refused"', '== "never"', "refusals", None, GRAB),
    "only_own_four_is_in_time": Fault(
        "grabbing", "and not may_take_spoon(state, seat)", "and not four_of_a_kind(seat.hand)",
        "legal_moves", None, "play-listing"),
    "discard_on_top_of_stock": Fault(
        "passing", "state.stock + (card,)", "(card,) + state.stock",
        "pass_to_the_discards", None, PASS),
    "discards_always_pile_up": Fault(
        "passing", 'discards == "stock"', 'discards == "never"', "no_pile_under_stock", None, PASS),
    "only_dealers_four_stops_a_reshuffle": Fault(
        "passing", "for s in state.seats)", "for s in state.seats[:1])",
        "refusals", None, RESHUFFLE),
    "four_always_stops_a_reshuffle": Fault(
        "passing", 'state.rules.reshuffle == "when_no_four" and ', "",
        "refusals", None, RESHUFFLE),
    "leaving_moves_the_deal": Fault(
        "leaving", "    return unseat(clear_table(state), position, ())",
        "    from_left = unseat(clear_table(state), position, ())\n"
        "    s = from_left.state\n"
        "    seats = s.seats[1:] + s.seats[:1]\n"
        "    moved = State(s.phase, s.spoons, s.out, seats, (), (), s.rules)\n"
        "    return Step(moved, from_left.events)",
        "leaving", None, "03-deal-transition-leave"),
    "play_goes_on_after_leaving": Fault(
        "leaving", "clear_table(state)", "state", "each_card_once", None, "play-transition-leave"),
    "winner_may_leave": Fault(
        "machine", 'state.phase != "over" and ', "",
        "refusals", None, "over-transition-leave"),
    "passing_drops_the_spoon": Fault(
        "passing", "hand=hand, drawn=None", "hand=hand, drawn=None, spoon=False",
        "spoons_stay_taken", None, f"03-{PASS}"),
    "round_ends_a_spoon_early": Fault(
        "grabbing", "(after) > 0", "(after) > (len(state.seats) > 3)",
        "scramble_is_short", None, f"04-{GRAB}"),
    "can_reshuffle_tells_of_four": Fault(
        "machine", "and not reshuffle_refusal(state)",
        "and not reshuffle_refusal(state) and state.seats[0].hand[0][0] != 'A'",
        "only_four_is_told", None, "play-twins-reshuffle"),
    "can_reshuffle_ignores_four": Fault(
        "machine", "not reshuffle_refusal(state)",
        "reshuffle_refusal(state) in (None, 'four_in_hand')",
        "can_reshuffle", None, "play-snapshot"),
    "view_counts_the_discards_twice": Fault(
        "views", "len(state.stock)", "len(state.stock + state.discard)",
        "view_is_complete", None, "play-glance"),
    "own_grab_is_hidden": Fault(
        "views", "SpoonTaken) and event.player != player", "SpoonTaken)",
        "events_are_complete", None, "sighting-spoontaken-dealt"),
}
# fmt: on
