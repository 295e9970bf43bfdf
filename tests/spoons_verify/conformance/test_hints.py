"""Hints lead to the cure that leaves the most tested, and never pull in two directions."""

import pytest

from tests.support.kit import rules_of, run_kit
from tests.support.styled_port import StyledPort

BY_ITSELF = {"deals": "unasked", "reshuffles": "in_draw", "features": (), "steps": 1500}
QUICK = {"features": (), "steps": 0}
REFUSES = {"early_grab": "refused", "false_grab": "own_hand"}


def hints_in(report, rule=None):
    chosen = [each for each in report["failures"] if rule in (None, each["rule"])]
    return " ".join(hint for failure in chosen for hint in failure["hints"])


def ignores_early_grabs(request, reply):
    return {key: value for key, value in reply.items() if value != "too_early"}


def test_opposite_house_rules_are_not_both_suggested(monkeypatch):
    def with_the_other_dealer(port, request):
        port.house = {"next_dealer": "same" if "left" in request["rules"].values() else "left"}
        return new(port, request)

    new = StyledPort.new
    monkeypatch.setattr(StyledPort, "new", with_the_other_dealer)
    hints = hints_in(run_kit(**QUICK))
    assert "next_dealer" not in hints or "something else is wrong too" in hints
    # Whether the two rules end up as one failure depends on the shrinker.
    monkeypatch.setattr("spoons_verify.conformance.session.merged", list)
    report = run_kit(**QUICK)
    assert {*rules_of(report["failures"])} == {"dealer.left", "dealer.same"}
    assert "next_dealer" not in hints_in(report)


def test_a_house_rule_that_fits_only_some_answers_is_doubted():
    # With two seats, a deal that moves right also moves left.
    supports = {"players": [2, 3], "word": ["NO"], "next_dealer": ["same"]}

    def moves_the_deal_right(request, reply):
        if request["op"] == "act" and (state := reply["state"])["phase"] == "deal":
            state["seats"] = [state["seats"][-1], *state["seats"][:-1]]
        return reply

    style = QUICK | {"steps": 1500, "tamper": moves_the_deal_right, "avoid": ["refusals"]}
    report = run_kit(supports=supports, **style)
    assert rules_of(report["failures"]) == ["dealer.same"]
    assert "next_dealer" not in hints_in(report)


def test_two_house_rules_that_show_in_one_answer_are_suggested_together():
    def refuses_in_its_own_words(request, reply):
        return reply | {"error": "no"} if "error" in reply else reply

    report = run_kit(house=REFUSES, tamper=refuses_in_its_own_words, **QUICK)
    hints = hints_in(report, "grab.any_hand")
    assert '"supports":{"early_grab":["refused"],"false_grab":["own_hand"]}' in hints
    assert "slow_grabs" not in hints


def test_an_ignored_grab_is_told_as_such_with_the_way_to_have_it_tested():
    style = {"house": REFUSES, "tamper": ignores_early_grabs, **BY_ITSELF}
    report = run_kit(**style)
    assert "the grab was ignored" in report["failures"][0]["message"]
    assert "must answer such a grab with an error" in hints_in(report)
    assert "slow_grabs" not in hints_in(report)
    listed = {name: [value] for name, value in REFUSES.items()}
    assert "must answer such a grab with an error" in hints_in(run_kit(supports=listed, **style))


@pytest.mark.parametrize("other", [{"next_dealer": "same"}, REFUSES])
def test_a_ports_own_word_is_found_beside_another_house_rule(other):
    report = run_kit(house={"word": "PIG", **other}, **BY_ITSELF | {"steps": 3000})
    assert '"word":["???"]}' in hints_in(report, "player.out")
    assert "refusals" not in hints_in(report, "table.word")


def test_no_word_is_guessed_for_a_port_that_names_its_own():
    report = run_kit(house={"word": "PIGS"}, supports={"word": ["PIG"]}, **BY_ITSELF)
    assert "kept a seat, but must be out" in report["failures"][0]["message"]
    assert "SPOONS" not in hints_in(report)


def test_only_the_narrower_situation_is_suggested():
    hints = hints_in(run_kit("grab_not_checked", supports={"early_grab": ["refused"]}, **QUICK))
    assert '"avoid":["false_grabs"]' in hints
    assert '"avoid":["refusals"]' not in hints


def test_a_short_run_by_play_says_which_cases_it_left_out():
    report = run_kit(**BY_ITSELF)
    assert report["passed"]
    assert any("Too few" in limit and "four_of_a_kind" in limit for limit in report["limits"])
