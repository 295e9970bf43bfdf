"""A known failure excuses the steps that break its own rule, and nothing else."""

import pytest

from tests.support.arranging_port import ArrangingPort
from tests.support.commands import in_process
from tests.support.eager_port import EagerPort
from tests.support.faults import FAULTS
from tests.support.kit import odd_port, rules_of, run_kit

HURRY = {"shrink_steps": 0}


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, fault in FAULTS.items() if fault.rule])
def test_a_single_fault_is_excused_by_the_rule_that_is_reported_for_it(name):
    report = run_kit(name, known=[FAULTS[name].rule], steps=2500, **HURRY)
    assert (report["passed"], rules_of(report["known_failures"])) == (True, [FAULTS[name].rule])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("listed", "other"),
    [
        ("any_hand_ignored", "kings_do_not_count"),
        ("kings_do_not_count", "any_hand_ignored"),
        ("spoon_not_removed", "deal_moves_right"),
        ("spoon_not_removed", "deal_skips_after_dealer_is_out"),
        ("deal_moves_right", "spoon_not_removed"),
        ("always_the_first_letter", "out_in_wrong_order"),
        ("no_stock_exhausted", "last_in_first_out"),
        ("letter_to_wrong_player", "any_hand_ignored"),
        ("wrong_card_passed_on", "legal_omits_the_drawn_card"),
        ("two_spoons", "legal_omits_the_drawn_card"),
        ("dealt_in_blocks", "letter_to_wrong_player"),
        ("dealt_in_blocks", "reshuffle_copies"),
        ("deal_in_mid_round", "two_spoons"),
        ("queue_jumping", "reshuffle_loses"),
    ],
)
def test_a_known_failure_hides_no_other_fault(listed, other):
    report = run_kit(listed, other, known=[FAULTS[listed].rule], steps=3000, shrink_steps=10_000)
    assert rules_of(report["failures"]) == [FAULTS[other].rule]
    assert rules_of(report["known_failures"]) == [FAULTS[listed].rule]


def wrong_code(request, reply):
    if reply.get("error") == "already_has_spoon":
        reply["error"] = "not_dealt"


def refusal_empties_the_stock(request, reply):
    if reply.get("error") == "already_has_spoon":
        reply["state"]["stock"] = []


def in_event(kind, **wrong):
    return lambda request, reply: [
        event.update(wrong) for event in reply.get("events", ()) if event["type"] == kind
    ]


def without_event(kind):
    def change(request, reply):
        if "events" in reply:
            reply["events"] = [event for event in reply["events"] if event["type"] != kind]

    return change


def tampering(*changes):
    def tamper(request, reply):
        for change in changes:
            change(request, reply)
        return reply

    return tamper


def empty_stock_beside_a_wrong_queue(request, reply):
    """Only in the replies that are wrong already, if passed cards jump the queue."""
    card = request.get("action", {}).get("card")
    if any(card in s["waiting"][:-1] for s in reply.get("state", {}).get("seats", ())):
        reply["state"]["stock"] = []


WRONG_LETTER, WRONG_WINNER = in_event("letter_given", letter="?"), in_event("game_won", player=99)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("known", "listed", "other", "rule"),
    [
        ("grab.once", wrong_code, refusal_empties_the_stock, "refusal.unchanged"),
        ("round.end", "spoons_not_put_back", "deal_moves_right", "dealer.left"),
        ("round.end", "spoons_not_put_back", WRONG_WINNER, "game.win"),
        ("letter.next", WRONG_LETTER, WRONG_WINNER, "game.win"),
        ("letter.next", WRONG_LETTER, without_event("game_won"), "game.win"),
        ("letter.next", without_event("letter_given"), without_event("game_won"), "game.win"),
        ("letter.next", without_event("letter_given"), WRONG_WINNER, "game.win"),
        ("spoons.removal", "spoon_not_removed", WRONG_WINNER, "game.win"),
        ("dealer.left", "deal_moves_right", "spoons_not_put_back", "round.end"),
        ("queue.order", "queue_jumping", empty_stock_beside_a_wrong_queue, "pass.left"),
    ],
)
def test_a_known_failure_hides_no_other_fault_in_the_same_reply(known, listed, other, rule):
    def run(*faults):
        planted = [fault for fault in faults if isinstance(fault, str)]
        tamper = tampering(*filter(callable, faults))
        return run_kit(*planted, tamper=tamper, known=[known], steps=0, **HURRY)

    assert run(listed)["passed"]
    assert rule in rules_of(run(other, listed)["failures"])


def on_kings(change):
    """Only in the reply to a grab with four kings in hand."""
    hands = {}

    def tamper(request, reply):
        action = request.get("action", {})
        if action.get("type") == "grab" and hands.get(action["player"]) == {"K"}:
            change(reply["state"])
        for seat in reply.get("state", {}).get("seats", ()):
            hands[seat["player"]] = {card[0] for card in seat["hand"]}
        return reply

    return tamper


def refuses_reshuffles(*, discard):
    def tamper(request, reply):
        if request.get("action", {}).get("type") == "reshuffle" and "events" in reply:
            pile = reply["state"]["stock"] if discard == "kept" else []
            state = reply["state"] | {"stock": [], "discard": pile}
            return {"id": reply["id"], "error": "bad_order", "state": state}
        return reply

    return tamper


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "rule"),
    [
        (lambda state: state.update(stock=["AS"]), "round.end"),
        (lambda state: state.update(spoons=20), "spoons."),
        (lambda state: state.update(seats=state["seats"][::-1]), "dealer."),
    ],
)
def test_a_grab_that_is_known_to_be_misjudged_must_still_be_scored_rightly(change, rule):
    only_then = on_kings(lambda state: state["phase"] == "deal" and change(state))
    options = {"known": ["grab.first"], "supports": {"players": [3]}, "steps": 2000, **HURRY}
    report = run_kit("kings_do_not_count", tamper=only_then, **options)
    assert any(found.startswith(rule) for found in rules_of(report["failures"]))


def test_a_move_that_is_known_to_be_refused_must_still_change_nothing():
    options = {"known": ["reshuffle.order"], "steps": 0, **HURRY}
    assert run_kit(tamper=refuses_reshuffles(discard="kept"), **options)["passed"]
    report = run_kit(tamper=refuses_reshuffles(discard="lost"), **options)
    assert rules_of(report["failures"]) == ["refusal.unchanged"]


def test_the_rules_of_a_step_that_never_takes_its_course_are_untested():
    """Nobody spells the word out, so only a player who leaves ever takes a spoon away."""
    style = {"house": {"word": "X" * 32}, "supports": {"word": ["X"]}, "features": ["leave"]}
    report = run_kit(known=["player.out"], steps=1500, **style, **HURRY)
    assert report["passed"]
    assert {"spoons.removal", "game.win"} <= {*report["untested"]}
    assert "draw.stock" in report["covered"]


def test_the_wrong_loser_is_excused_also_where_no_events_tell_it_from_a_false_grab():
    assert run_kit("letter_to_wrong_player", known=["round.loser"], features=(), **HURRY)["passed"]


@pytest.mark.slow
def test_a_wrong_deal_is_steered_round_by_playing_on_from_it():
    report = run_kit("dealt_in_blocks", known=["deal.order"], steps=10_000, **HURRY)
    assert report["passed"]
    assert {"grab.first", "reshuffle.order", "game.win"} <= {*report["covered"]}


def test_what_a_known_failure_masks_is_untested_and_never_stale():
    known = ["spoons.removal", "refusal.player", "game.win"]
    report = run_kit("spoon_not_removed", "out_player_is_unknown", known=known, **HURRY)
    assert (report["passed"], report["stale"]) == (True, [])
    assert {"refusal.player", "game.win", "game.over"} <= {*report["untested"]}
    assert "cannot tell whether these still fail: refusal.player game.win" in report["text"]


def test_an_entry_whose_rule_holds_is_stale_also_beside_one_that_fails():
    report = run_kit("spoon_not_removed", known=["spoons.removal", "grab.once"], **HURRY)
    assert (report["status"], report["stale"]) == (1, ["grab.once"])
    assert "remove the stale entry" in report["text"]


def test_an_entry_beyond_what_the_port_supports_is_not_stale():
    report = run_kit(known=["grab.any_hand"], supports={"false_grab": ["own_hand"]})
    assert (report["passed"], report["stale"], report["untested"]) == (True, [], ["grab.any_hand"])


def test_a_port_that_shuffles_for_itself_may_have_known_failures():
    style = {"deals": "unasked", "reshuffles": "in_draw", "known": ["reshuffle.order"]}
    assert run_kit("reshuffle_copies", **style)["passed"]
    report = run_kit("reshuffle_copies", "spoon_not_removed", **style)
    assert rules_of(report["failures"]) == ["spoons.removal"]


def crashing(times):
    """It crashes once its state has gone astray by a spoon that was not removed."""
    left = [times]

    def tamper(request, reply):
        state = reply.get("state")
        if left[0] and state and state["out"] and state["phase"] == "play":
            left[0] -= 1
            raise RuntimeError("one spoon too many")
        return reply

    return tamper


@pytest.mark.parametrize("times", [1, 4, 6, 10**6])
def test_a_crash_under_a_known_failure_fails_with_its_cause(times):
    known = ["spoons.removal", "protocol.replies"]
    report = run_kit("spoon_not_removed", known=known, tamper=crashing(times), **HURRY)
    (failure,) = report["failures"]
    assert (report["status"], failure["rule"]) == (1, "protocol.replies")
    assert "RuntimeError: one spoon too many" in failure["stderr"]


def test_the_list_is_read_with_its_comments_and_an_unknown_rule_is_an_error(tmp_path):
    path = tmp_path / "known.txt"
    options = "conform", "--steps", 0, "--known-failures", path, "--", *odd_port("two_faults")
    path.write_text("draw.stock  # soon\n\ndraw.queue\ngrab.once", "utf-8-sig", newline="\r\n")
    assert in_process(*options).returncode == 0
    path.write_text("\ngrab.twice")
    result = in_process(*options)
    assert result.returncode == 2
    assert 'known.txt, line 2: "grab.twice" is not the ID of a rule' in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "style"),
    [
        ("kings_do_not_count", {"port": ArrangingPort}),
        ("deal_moves_right", {"deals": "unasked"}),
        (
            "deal_moves_right",
            {"port": EagerPort, "deals": "unasked", "habits": "draws", "unasked": ["draws"]},
        ),
        (
            "letter_to_wrong_player",
            {"port": ArrangingPort, "deals": "unasked", "reshuffles": "in_draw", "habits": "draws"}
            | {"unasked": ["draws"], "supports": {"players": [3], "word": ["AB"]}},
        ),
    ],
)
def test_a_known_failure_is_not_blamed_on_the_shuffle_beside_it(fault, style):
    report = run_kit(fault, known=[FAULTS[fault].rule], steps=3000, shrink_steps=0, **style)
    assert (report["failures"], len(report["known_failures"])) == ([], 1)
