"""Ports that break the rules: each fault is found, named, shrunk and reported once."""

import msgspec
import pytest
from msgspec.structs import replace

from spoons import Action, Deal, Reshuffle
from spoons.rules import Proposal
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.tables import play_recorded
from spoons_verify.play.capabilities import EVERYTHING
from spoons_verify.protocol.exchange import answer_all
from tests.support.faults import FAULTS
from tests.support.kit import conform, failures_of, odd_port, rules_of, run_kit
from tests.support.styled_port import RELEASED, StyledPort

NEEDS_THREE_PLAYERS = {
    "cards_stop_with_a_spoon",
    "two_spoons",
    "deal_moves_right",
    "deal_skips_after_dealer_is_out",
    "out_in_wrong_order",
    "out_player_is_unknown",
}


TAKE_A_WHOLE_STOCK = {
    "reshuffle_loses",
    "reshuffle_makes_cards",
    "reshuffle_ignores_order",
    "reshuffle_checks_only_length",
    "queue_has_a_limit",
    "no_stock_exhausted",
}
"""These are slow to shrink, so `reshuffle_copies` stands for them."""

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", [name for name, fault in FAULTS.items() if fault.rule])
def test_a_faulty_port_gets_one_minimal_report(name):
    hurry = name in TAKE_A_WHOLE_STOCK
    (failure,) = run_kit(name, steps=2500, **{"shrink_steps": 0} if hurry else {})["failures"]
    assert (failure["rule"], failure["repeats"]) == (FAULTS[name].rule, "alone")
    if hurry:
        return
    fewest = 13 if name == "thirteen_players" else 3 if name in NEEDS_THREE_PLAYERS else 2
    assert failure["rules"]["players"] == fewest
    rules = msgspec.convert(failure["rules"], Proposal)
    actions = msgspec.convert(failure["actions"], list[Action])
    with Port(Launcher(lambda: StyledPort(name))) as port:
        for index in range(0, len(actions), 1 + len(actions) // 20):
            for width in 1, 2:
                shorter = list(answer_all([rules, *actions[:index], *actions[index + width :]]))
                # A move that is wrongly refused is not cut down to a refusal with a wrong code.
                if failure["trace"][-1].get("error") or not shorter[-1].error:
                    assert play_recorded(port, EVERYTHING, shorter).mistakes == {}


def test_a_report_says_what_went_wrong_and_how_to_see_it_again(tmp_path):
    report = run_kit("spoon_not_removed", save=tmp_path)
    (failure,) = report["failures"]
    assert (failure["path"], failure["expected"], failure["actual"]) == ("state.spoons", 0, 1)
    assert [action["type"] for action in failure["actions"]] == ["deal", "grab"]
    saved = tmp_path / "spoons.removal.jsonl"
    for words in "one spoon leaves the game", "grabs falsely", f"spoons conform --replay {saved}":
        assert words in report["text"]
    again = run_kit("spoon_not_removed", replay=saved)
    assert (again["steps"], again["failures"][0]["actions"]) == (3, failure["actions"])
    assert run_kit(replay=saved)["passed"]


def test_a_fault_that_shows_after_a_grab_and_after_a_leave_is_one_fault():
    style = {"features": (*RELEASED, "leave")}
    assert rules_of(run_kit("spoon_not_removed", **style)["failures"]) == ["spoons.removal"]
    assert run_kit("spoon_not_removed", known=["spoons.removal"], **style)["passed"]


@pytest.mark.parametrize(
    ("habit", "rule", "repeats", "length"),
    [
        ("refusal_changes_state", "refusal.unchanged", "alone", 4),
        ("refusal_changes_state_unseen", "refusal.unchanged", "alone", 5),
        ("bad_rules_end_the_game", "protocol.games", "alone", 4),
    ],
)
def test_a_fault_that_hides_in_the_ports_memory(habit, rule, repeats, length):
    (failure,) = conform(odd_port(habit))[1]["failures"]
    assert (failure["rule"], failure["repeats"]) == (rule, repeats)
    assert len(failure["trace"]) <= length


class OutOutlivesNew(StyledPort):
    out = ()

    def new(self, request):
        self.out = self.out or (self.state.out if self.state else ())
        reply = super().new(request)
        return reply | {"state": replace(self.state, out=self.out)} if "state" in reply else reply


class SecondReshuffleCopies(StyledPort):
    reshuffles_made = 0

    def step(self, action):
        events = super().step(action)
        self.reshuffles_made += isinstance(action, Reshuffle)
        self.reshuffles_made *= not isinstance(action, Deal)
        if isinstance(action, Reshuffle) and self.reshuffles_made == 2:
            self.state = replace(self.state, discard=self.state.stock)
        return events


@pytest.mark.parametrize(
    ("port", "rule", "repeats", "length"),
    [
        (OutOutlivesNew, "protocol.games", "after_earlier_game", 4),
        (SecondReshuffleCopies, "reshuffle.order", "alone", 97),
    ],
)
def test_a_fault_that_needs_an_earlier_game_or_reshuffle_keeps_it(port, rule, repeats, length):
    (fault,) = failures_of(RunOptions((), steps=3000), port)
    assert (fault.rule, fault.fields["repeats"], fault.fields["minimal"]) == (rule, repeats, True)
    assert len(fault.game) <= length


def test_a_fault_in_the_hundredth_game_is_reported_even_unshrunk():
    result, report = conform(odd_port("hundredth_game"), "--shrink-time", 1e-9)
    (failure,) = report["failures"]
    assert (failure["repeats"], failure["minimal"]) == ("after_earlier_game", False)
    assert "ran out of time" in result.stderr


def test_shrinking_that_runs_out_of_work_does_not_blame_the_clock():
    (failure,) = run_kit("last_in_first_out", steps=0, shrink_steps=0)["failures"]
    assert not failure["minimal"]
    assert "not cut down in full" in failure["hints"][-1]


def test_a_failure_that_does_not_repeat_is_reported_as_such(tmp_path):
    result, report = conform(odd_port("only_once", tmp_path / "done"))
    assert [failure["repeats"] for failure in report["failures"]] == ["no"]
    assert "did not repeat" in result.stderr


def test_two_faults_get_two_reports():
    _, report = conform(odd_port("two_faults"))
    assert [failure["rule"] for failure in report["failures"]] == ["draw.stock", "grab.once"]
