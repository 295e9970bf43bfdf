"""Ports with their own rules, their own shuffles and situations that they avoid."""

import shutil
import sys
from itertools import combinations, product

import pytest

from spoons import FalseGrab, Grab, Reshuffled, four_of_a_kind
from spoons.cards import RANKS
from spoons_verify.conformance.coverage import Coverage
from spoons_verify.conformance.hints import UNTESTED_WITHOUT
from spoons_verify.play.capabilities import SITUATIONS
from spoons_verify.protocol.options import OPTIONS
from tests.support.commands import ROOT, in_process
from tests.support.faults import FAULTS
from tests.support.kit import conform, rules_of, run_kit
from tests.support.styled_port import RELEASED

HOUSE_RULES = {name: option.values for name, option in OPTIONS.items() if option.added}
EVERY_AVOID = [each for size in range(1, 6) for each in combinations(SITUATIONS, size)]
STYLES = list(product(("asked", "unasked"), ("asked", "in_draw", "before", "after", "any")))
BY_ITSELF = {"deals": "unasked", "reshuffles": "in_draw"}


def test_a_port_of_the_first_release_is_sent_nothing_new_and_has_nothing_untested():
    report = run_kit()
    assert (report["passed"], report["untested"], len(report["covered"])) == (True, [], 48)
    for word in "Secrecy", "shuffling", "Concurrency", "early_grab", "leave":
        assert any(word in limit for limit in report["limits"])


def test_a_port_that_asks_for_the_additions_is_held_to_their_rules():
    report = run_kit(supports=HOUSE_RULES, features=(*RELEASED, "leave"))
    assert (report["passed"], report["untested"]) == (True, [])
    added = {"grab.too_early", "pass.under_stock", "reshuffle.no_four", "player.leave"}
    assert added <= {*report["covered"]}


@pytest.mark.parametrize(
    ("option", "value", "default", "rule"),
    [
        ("early_grab", "refused", "loses", "grab.too_early"),
        ("discards", "stock", "pile", "pass.under_stock"),
        ("reshuffle", "when_no_four", "when_empty", "reshuffle.no_four"),
    ],
)
@pytest.mark.parametrize("style", [{}, BY_ITSELF], ids=["supplied", "own"])
@pytest.mark.slow
def test_a_house_rule_that_is_listed_but_not_played_fails(option, value, default, rule, style):
    style = style | {
        "steps": 5000 if style else 0,
        "shrink_steps": 0,
        "supports": {option: [value]},
    }
    assert run_kit(**style)["passed"]
    assert rule in rules_of(run_kit(house={option: default}, **style)["failures"])


@pytest.mark.slow
@pytest.mark.parametrize("number", range(len(EVERY_AVOID)), ids=map("+".join, EVERY_AVOID))
def test_no_avoided_situation_is_brought_about(number):
    """The port dies of any. It takes decks or shuffles for itself in turn, in each style."""
    deals, reshuffles = STYLES[number // 2 % len(STYLES)] if number % 2 else (None, "asked")
    style = {"deals": deals, "reshuffles": reshuffles, "avoid": EVERY_AVOID[number]}
    report = run_kit(
        steps=4000 if deals else 2500, supports=HOUSE_RULES, features=(*RELEASED, "leave"), **style
    )
    assert (report["passed"], report["warnings"]) == (True, [])
    assert {"game.win", "reshuffle.order"} <= {*report["covered"]}


@pytest.mark.parametrize(
    ("avoid", "beyond_reach"),
    [
        ("false_grabs", {"grab.false", "grab.own_hand"}),
        ("queues", {"play.no_turns", "queue.order"}),
        ("stealth", {"grab.stealth"}),
        ("slow_grabs", {"grab.own_hand", "grab.any_hand"}),
        ("refusals", {*UNTESTED_WITHOUT["refusals"]}),
    ],
)
def test_the_rules_that_avoid_puts_beyond_reach_are_reported(avoid, beyond_reach):
    report = run_kit(avoid=[avoid], steps=4000)
    assert beyond_reach <= {*report["untested"]} <= beyond_reach | {"grab.hand"}
    assert beyond_reach == {*UNTESTED_WITHOUT[avoid]}
    assert f"spared these situations: {avoid}" in report["text"]


def test_avoided_moves_may_be_left_out_of_legal_but_no_others():
    def no_grabs_before_the_race(request, reply):
        seats = memory["seats"] = reply.get("state", memory)["seats"]
        if "moves" in reply and not any(seat["spoon"] for seat in seats):
            hand = next((s["hand"] for s in seats if s["player"] == request["player"]), ())
            keep = four_of_a_kind(hand) and careful
            reply["moves"] = [move for move in reply["moves"] if keep or move["type"] != "grab"]
        return reply

    memory, careful = {"seats": []}, True
    style = {"tamper": no_grabs_before_the_race, "supports": {"false_grab": ["own_hand"]}}
    assert run_kit(avoid=["false_grabs"], **style)["passed"]
    assert '"avoid":["false_grabs"]' in run_kit(**style)["text"]
    careful = False
    assert rules_of(run_kit(avoid=["false_grabs"], **style)["failures"]) == ["moves.legal"]


@pytest.mark.slow
@pytest.mark.parametrize(("deals", "reshuffles"), STYLES)
def test_a_port_may_shuffle_at_any_moment_that_the_rules_allow(deals, reshuffles):
    report = run_kit(deals=deals, reshuffles=reshuffles, steps=6000)
    assert (report["passed"], report["warnings"]) == (True, [])
    # A port that deals unasked is never between rounds, and is never sent a deal.
    assert report["untested"] == ["round.phases"] * (deals == "unasked")


@pytest.mark.slow
def test_play_alone_gets_to_the_corners(monkeypatch):
    games, add = [], Coverage.add
    monkeypatch.setattr(Coverage, "add", lambda *args: games.append(args[1].game) or add(*args))
    report = run_kit(steps=30_000, **BY_ITSELF)
    assert not [limit for limit in report["limits"] if "scenario" in limit or "ran out" in limit]
    steps = [step for game in games for step in game if step.events]
    grabs = [step for step in steps if isinstance(step.request, Grab)]
    hands = [
        (next(s.hand for s in step.before.seats if s.player == step.request.player), step.events[0])
        for step in grabs
    ]
    assert {hand[0][0] for hand, _ in hands if four_of_a_kind(hand)} == {*RANKS}
    false = [hand for hand, event in hands if isinstance(event, FalseGrab)]
    assert any(len({card[0] for card in hand}) == 2 for hand in false)
    assert any(len({card[1] for card in hand}) == 1 for hand in false)
    assert max(len(seat.waiting) for step in steps for seat in step.after.seats) == 52 - 8
    assert max(sum(isinstance(e, Reshuffled) for s in g for e in s.events or ()) for g in games) > 5
    assert any(step.after.phase == "over" for step in steps)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "style"),
    list(
        zip(
            [
                *(
                    "reshuffle_copies",
                    "reshuffle_loses",
                    "reshuffle_makes_cards",
                    "swap_loses_card",
                ),
                *("spoons_not_put_back", "spoon_not_removed", "deal_moves_right", "two_spoons"),
                *("last_in_first_out", "grab_not_checked"),
            ],
            STYLES[::-1],
            strict=True,
        )
    ),
)
def test_a_fault_beside_a_ports_own_shuffle_gets_its_rule_and_a_trace(name, style, tmp_path):
    report = run_kit(name, deals=style[0], reshuffles=style[1], steps=4000, save=tmp_path)
    (failure,) = report["failures"]
    assert (failure["rule"], failure["repeats"]) == (FAULTS[name].rule, "not_tried")
    assert failure["path"]
    assert failure["before"]["phase"] == "play"
    assert "--replay" not in failure["rerun"]
    assert in_process("replay", tmp_path / f"{failure['rule']}.jsonl").returncode == 0


def test_deals_that_repeat_are_a_warning():
    report = run_kit(seed=lambda: 7, **BY_ITSELF)
    assert report["passed"]
    assert "repeat an earlier one" in report["warnings"][0]
    assert run_kit(seed=lambda: 7, strict=True, **BY_ITSELF)["status"] == 1


def counts_free_spoons(request, reply):
    if state := reply.get("state"):
        state["spoons"] -= sum(seat["spoon"] for seat in state["seats"])
    return reply


def ignores_early_grabs(request, reply):
    return {key: value for key, value in reply.items() if value != "too_early"}


@pytest.mark.parametrize(
    ("faults", "style", "words"),
    [
        ((), {"house": {"early_grab": "refused"}}, '"supports":{"early_grab":["refused"]}'),
        ((), {"house": {"discards": "stock"}}, '"supports":{"discards":["stock"]}'),
        ((), {"house": {"reshuffle": "when_no_four"}}, '"supports":{"reshuffle":["when_no_four"]}'),
        ((), {"house": {"next_dealer": "same"}}, '"supports":{"next_dealer":["same"]}'),
        (("any_hand_ignored",), {}, '"supports":{"false_grab":["own_hand"]}'),
        ((), {"house": {"discards": "stock"}, **BY_ITSELF}, '"supports":{"discards":["stock"]}'),
        (
            (),
            {"house": {"early_grab": "refused"}, "tamper": ignores_early_grabs},
            '"avoid":["false_grabs"]',
        ),
        (("cards_stop_with_a_spoon",), {}, '"avoid":["stealth"]'),
        (("last_in_first_out",), {}, '"avoid":["queues"]'),
        (("draw_while_looking",), {}, '"avoid":["refusals"]'),
        (("dealt_in_blocks",), {}, '"features":["shuffles"]'),
        ((), {"house": {"word": "SPOONS"}}, '"supports":{"word":["SPOONS"]}'),
        ((), {"house": {"word": "DONKEY"}}, '"supports":{"word":["DONKEY"]}'),
        ((), {"house": {"word": "PIG"}, **BY_ITSELF}, '"supports":{"word":["PIG"]}'),
        ((), {"house": {"word": "SPOON"}, "features": ()}, "with a word of 5 letters"),
        ((), {"tamper": counts_free_spoons}, "including those that players hold"),
    ],
)
@pytest.mark.slow
def test_a_difference_of_house_rule_comes_with_the_words_to_add(faults, style, words):
    report = run_kit(*faults, steps=1000, shrink_steps=10_000, **style)
    assert report["status"] == 1
    assert words in report["text"]


def refusing(unwanted):
    def tamper(request, reply):
        refused = request["op"] == "new" and unwanted(request["rules"])
        return {"id": reply["id"], "error": "bad_rules"} if refused else reply

    return tamper


@pytest.mark.slow
@pytest.mark.parametrize(
    ("unwanted", "style", "rule", "supports"),
    [
        (lambda rules: rules["players"] > 4, {}, "table.players", '{"players":[2,3,4]}'),
        (lambda rules: rules["players"] > 11, BY_ITSELF, "table.players", "9,10,11]}"),
        (lambda rules: rules["word"] != "SPOONS", {}, "table.word", '{"word":["SPOONS"]}'),
        (lambda rules: rules["next_dealer"] != "left", {}, "game.start", '"next_dealer":["left"]'),
    ],
)
def test_a_refused_game_is_put_down_to_the_field_that_the_port_limits(
    unwanted, style, rule, supports
):
    options = {"tamper": refusing(unwanted), "steps": 100 if style else 0, **style}
    (failure,) = run_kit(**options)["failures"]
    assert (failure["rule"], supports in failure["hints"][0]) == (rule, True)
    assert run_kit(known=[rule], **options)["passed"]


def test_a_wrong_move_is_not_shrunk_into_a_wrong_code():
    def frozen_by_a_spoon(request, reply):
        action, state = request.get("action", {}), reply.get("state", {})
        holders = [seat["player"] for seat in state.get("seats", ()) if seat["spoon"]]
        frozen = action.get("type") == "draw" and action["player"] in holders
        return reply | {"error": "already_looking"} if frozen else reply

    assert rules_of(run_kit(tamper=frozen_by_a_spoon, steps=0)["failures"]) == ["grab.stealth"]


def test_a_short_run_says_which_tables_it_left_out():
    assert "No game was played at a table of " in run_kit(steps=0)["text"]
    assert "No game was played" not in run_kit(steps=100, **BY_ITSELF)["text"]


def test_a_hint_to_avoid_says_what_that_would_hide():
    (failure,) = run_kit("last_in_first_out", steps=0, shrink_steps=10_000)["failures"]
    assert "Otherwise this is a bug" in failure["hints"][0]
    assert failure["hints"][0].endswith("leave play.no_turns, queue.order untested.")


def test_the_state_before_a_reshuffle_in_a_draw_is_the_one_that_the_port_sent():
    def loses_a_card(request, reply):
        if any(event["type"] == "reshuffled" for event in reply.get("events", ())):
            reply["state"]["stock"] = reply["state"]["stock"][:-1]
        return reply

    report = run_kit(tamper=loses_a_card, **BY_ITSELF)
    (failure,) = report["failures"]
    assert (failure["before"]["stock"], bool(failure["before"]["discard"])) == ([], True)
    assert "stock: none; discards: " in report["text"]
    assert "reshuffles, then draws" in report["text"]


def test_the_actual_value_has_the_cards_of_a_deal_that_came_with_the_step():
    report = run_kit(house={"word": "SPOONS"}, supports={"word": ["X"]}, features=(), **BY_ITSELF)
    (failure,) = report["failures"]
    assert failure["path"] == "state.seats"
    assert {len(seat["hand"]) for seat in failure["actual"]} == {4}


@pytest.mark.parametrize("style", [{}, BY_ITSELF], ids=["supplied", "own"])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("two_spoons", "tries to grab: must be refused with already_has_spoon"),
        ("grab_not_checked", "by the rules, player"),
    ],
)
def test_the_failing_step_is_told_as_what_the_rules_require(name, words, style):
    assert words in run_kit(name, shrink_steps=10_000, **style)["text"]


@pytest.mark.parametrize(
    "name",
    ["spoon_not_removed", "swap_loses_card", "kings_do_not_count", "always_the_first_letter"],
)
def test_a_plain_fault_is_not_put_down_to_a_house_rule(name):
    assert "to its hello" not in run_kit(name, steps=0)["text"]


EXAMPLE = ROOT / "docs" / "examples" / "existing_game"


def seeded_adapter(folder):
    program = f"import random, sys; random.seed(0); sys.path[0] = {str(folder)!r}; import adapter"
    return [sys.executable, "-B", "-c", program]


@pytest.mark.slow
def test_the_existing_game_passes_with_an_adapter_of_fifty_lines():
    assert len((EXAMPLE / "adapter.py").read_text().splitlines()) <= 50
    _, report = conform(seeded_adapter(EXAMPLE), "--strict", steps=5000)
    assert report["passed"]
    assert {"reshuffle.order", "spoons.removal", "game.win"} <= {*report["covered"]}


RESHUFFLE = "self.deck, self.trash = self.trash, []"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "wrong", "rule"),
    [
        (RESHUFFLE, "self.deck = [*self.trash]", "reshuffle.order"),
        (RESHUFFLE, "self.deck, self.trash = self.trash[1:], []", "reshuffle.order"),
        (RESHUFFLE, "self.deck, self.trash = full_deck(), []", "reshuffle.order"),
        (
            "cards.append(self.picked_up)",
            "cards += [self.picked_up] * (card not in cards)",
            "pass.choice",
        ),
        ("            player.has_spoon = False\n", "", "round.end"),
        ("self.spoons -= 1", "pass", "spoons.removal"),
    ],
)
def test_a_fault_in_the_existing_game_gets_its_rule(right, wrong, rule, tmp_path):
    shutil.copy(EXAMPLE / "adapter.py", tmp_path)
    source = (EXAMPLE / "game.py").read_text()
    assert source.count(right) == 1
    (tmp_path / "game.py").write_text(source.replace(right, wrong))
    _, report = conform(seeded_adapter(tmp_path), steps=4500)
    assert rules_of(report["failures"]) == [rule]
