"""Faults to plant in a copy of the engine, with the theorem and the rule that each must break."""

import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import spoons


class Fault(NamedTuple):
    module: str
    right: str
    wrong: str
    theorem: str | None
    rule: str | None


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


# fmt: off
FAULTS = {
    "spoon_not_removed": Fault(
        "scoring", "spoons=state.spoons - 1", "spoons=state.spoons",
        "one_spoon_too_few", "spoons.removal"),
    "wrong_card_passed_on": Fault(
        "passing", "neighbour.waiting + (card,)", "neighbour.waiting + (drawn,)",
        "each_card_once", "pass.left"),
    "reshuffle_copies": Fault(
        "passing", "stock=order, discard=()", "stock=order", "each_card_once", "reshuffle.order"),
    "reshuffle_loses": Fault(
        "passing", "stock=order, discard=()", "discard=()", "each_card_once", "reshuffle.order"),
    "reshuffle_makes_cards": Fault(
        "passing", "stock=order,", "stock=order + ('AS',),", "each_card_once", "reshuffle.order"),
    "reshuffle_ignores_order": Fault(
        "passing", "stock=order,", "stock=state.discard,", "reshuffle", "reshuffle.order"),
    "reshuffle_checks_only_length": Fault(
        "passing", "not same_cards(order, state.discard)", "len(order) != len(state.discard)",
        "refusals", "reshuffle.order"),
    "swap_leaves_card_in_hand": Fault(
        "passing", "if card != drawn:", "if False:", "each_card_once", "pass.choice"),
    "swap_loses_card": Fault(
        "passing", "+ (card,)  #", "+ ((card,) if card == drawn else ())  #",
        "each_card_once", "pass.left"),
    "last_in_first_out": Fault(
        "passing", "seat.waiting[0], seat.waiting[1:]", "seat.waiting[-1], seat.waiting[:-1]",
        "draw_from_queue", "queue.order"),
    "queue_jumping": Fault(
        "passing", "neighbour.waiting + (card,)", "(card, *neighbour.waiting)",
        "pass_to_the_left", "queue.order"),
    "queue_has_a_limit": Fault(
        "passing", "+ (card,)  #", "+ ((card,) if len(neighbour.waiting) < 40 else ())  #",
        "each_card_once", "pass.left"),
    "draw_while_looking": Fault(
        "passing", "    if seat.drawn:\n", "    if False:\n", "each_card_once", "draw.single"),
    "cards_stop_with_a_spoon": Fault(
        "passing", "    if seat.drawn:\n", "    if seat.drawn or seat.spoon:\n",
        "refusals", "grab.stealth"),
    "no_stock_exhausted": Fault(
        "passing", "(drew, StockExhausted())", "(drew,)", "draw_from_stock", "stock.exhausted"),
    "two_spoons": Fault(
        "grabbing", "    if seat.spoon:", "    if False:", "refusals", "grab.once"),
    "spoons_not_put_back": Fault(
        "scoring", "empty_handed(seat.player, seat.letters)",
        "replace(seat, hand=(), drawn=None, waiting=())", "spoon_on_table", "round.end"),
    "grab_not_checked": Fault(
        "grabbing", " and may_take_spoon(state, seat):\n        return take", ":\n        return take", "grab_is_judged", "grab.false"),
    "four_of_a_suit": Fault(
        "cards", "in hand)", "in hand) or all(card[1] == hand[0][1] for card in hand)",
        "grab_is_judged", "grab.false"),
    "three_of_a_kind": Fault(
        "cards", "in hand)", "in hand[:3])", "grab_is_judged", "grab.false"),
    "kings_do_not_count": Fault(
        "cards", "in hand)", "in hand) and hand[0][0] != 'K'", "grab_is_judged", "grab.first"),
    "drawn_card_counts": Fault(
        "grabbing", "return four_of_a_kind(seat.hand)",
        "return four_of_a_kind(seat.hand) "
        " or bool(seat.drawn) and four_of_a_kind(seat.hand[:3] + (seat.drawn,))",
        "grab_is_judged", "grab.hand"),
    "any_hand_ignored": Fault(
        "grabbing", '== "any_hand"', '== "never"', "grab_is_judged", "grab.any_hand"),
    "dealt_in_blocks": Fault(
        "dealing", "lap * seated + turn", "turn * HAND_SIZE + lap", "deal_order", "deal.order"),
    "deal_in_mid_round": Fault(
        "machine", 'state.phase == "deal" and', 'state.phase != "over" and', "refusals", "round.phases"),
    "letter_to_wrong_player": Fault(
        "grabbing", "give_letter(after, loser, events)", "give_letter(after, position, events)",
        "one_letter", "round.loser"),
    "deal_moves_right": Fault(
        "scoring", "state.seats[1:] + state.seats[:1]", "state.seats[-1:] + state.seats[:-1]",
        "next_dealer", "dealer.left"),
    "deal_skips_after_dealer_is_out": Fault(
        "scoring", "gone if loser == DEALER else ", "",
        "next_dealer", "dealer.left"),
    "out_in_wrong_order": Fault(
        "scoring", "state.out + (player,)", "(player,) + state.out", "elimination", "player.out"),
    "letter_past_the_word": Fault(
        "scoring", "word[seat.letters]", "word[seat.letters + 1]", "step_is_total", None),
    "always_the_first_letter": Fault(
        "scoring", "word[seat.letters]", "word[0]", "scoring_events", "letter.next"),
    "letters_in_utf16": Fault(
        "scoring", "== len(word)", "== len(word.encode('utf-16-le')) // 2", None, "player.out"),
    "out_player_is_unknown": Fault(
        "machine", "< state.rules.players", "< len(state.seats)", "refusals", "refusal.player"),
    "refusals_in_wrong_order": Fault(
        "passing", "    if state.stock:\n", "    if state.stock and state.discard:\n",
        "refusals", "refusal.order"),
    "legal_omits_the_drawn_card": Fault(
        "machine", "repeat(player), cards)", "repeat(player), cards[1:])", "legal_moves", "moves.legal"),
    "thirteen_players": Fault(
        "rules", "range(2, 13)", "range(2, 14)", None, "table.players"),
    "view_shows_who_took_a_spoon": Fault(
        "views", "bool(seat.drawn)", "seat.spoon", "no_leaks", None),
    "passed_card_face_up": Fault(
        "views", "HiddenPass(event.player, event.to)", "event", "no_leaks_in_events", None),
}
# fmt: on
