"""A port that shuffles for itself and offers `arrange` is tested like one that takes decks."""

import msgspec
import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

import spoons
from spoons_verify.play.decks import four, stacked
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.stateful import port_machine
from spoons_verify.stateful.machine import QUICK
from tests.support.arranging_port import ArrangingPort
from tests.support.kit import rules_of, run_kit
from tests.support.styled_port import RELEASED
from tests.support.viewing_port import NEAR, TAKER, StyledViewer, alike, leaks_of

pytestmark = pytest.mark.slow

HOUSE_RULES = {name: option.values for name, option in OPTIONS.items() if option.added}
CAREFUL = ["refusals", "false_grabs", "queues", "stealth", "slow_grabs", "leftovers"]

ASKED = {"deals": "asked", "reshuffles": "asked"}
BY_ITSELF = {"deals": "unasked", "reshuffles": "in_draw"}
AT_ONCE = {"deals": "unasked", "reshuffles": "after"}
FIRST = {"habits": "first", "unasked": ["grabs"], **BY_ITSELF}
EAGER = {"habits": "draws first", "unasked": ["draws", "grabs"], **BY_ITSELF}
STYLES = {
    "asked": ASKED,
    "by itself": BY_ITSELF | {"features": (*RELEASED, "leave"), "supports": HOUSE_RULES},
    "at once": AT_ONCE | {"features": ()},
    "eager": EAGER,
    "with bots": EAGER | {"habits": "draws first bots", "features": ("leave",)},
    "by whim": EAGER | {"chance": 0.5, "reshuffles": "any"},
    "untidy": FIRST | {"habits": "first keeps_table drops_card", "avoid": CAREFUL},
}


def run(*faults, **style):
    return run_kit(*faults, port=ArrangingPort, **{"steps": 0, **style})


@pytest.mark.parametrize("name", STYLES)
def test_a_right_port_passes_in_any_style(name):
    report = run(steps=4000, **STYLES[name])
    assert (report["failures"], report["warnings"]) == ([], [])
    assert {"protocol.arrange", "reshuffle.order", "grab.first", "game.win"} <= {*report["covered"]}


def test_every_rule_is_tested_as_with_decks():
    assert run(steps=4500, **ASKED)["untested"] == []


@pytest.mark.parametrize("style", [ASKED, BY_ITSELF, FIRST], ids=["asked", "by itself", "grabs"])
def test_a_wrong_queue_is_cut_down_to_the_same_six_moves_as_with_decks(style):
    (with_decks,) = run_kit("last_in_first_out", steps=0)["failures"]
    (failure,) = run("last_in_first_out", **style)["failures"]
    assert (failure["rule"], failure["repeats"], failure["minimal"]) == (
        "queue.order",
        "alone",
        True,
    )
    assert failure["actions"] == with_decks["actions"]
    assert len(failure["actions"]) == 6


def test_a_wrong_queue_is_cut_down_where_the_port_draws_by_itself():
    (failure,) = run("last_in_first_out", **EAGER)["failures"]
    assert (failure["rule"], failure["minimal"]) == ("queue.order", True)
    assert len(failure["actions"]) < 12


def test_the_ports_own_luck_does_not_show_in_the_report():
    one, other = (run("swap_loses_card", luck=luck, steps=4000, **AT_ONCE) for luck in (1, 2))
    assert one["failures"]
    assert one == other


@pytest.mark.parametrize("style", [ASKED, EAGER], ids=["asked", "eager"])
def test_a_saved_failure_shows_again_until_it_is_mended(style, tmp_path):
    (failure,) = run("swap_loses_card", save=tmp_path, **style)["failures"]
    saved = tmp_path / f"{failure['rule']}.jsonl"
    (again,) = run("swap_loses_card", replay=saved, luck=7, **style)["failures"]
    assert again["actions"] == failure["actions"]
    assert run(replay=saved, **style)["passed"]


def keeps_its_drawn_card(wanted, own):
    seats = zip(wanted["seats"], own["seats"], strict=True)
    return wanted | {"seats": [new | {"drawn": old["drawn"]} for new, old in seats]}


MISPLACED = {
    "ignored": lambda wanted, own: own,
    "stock upside down": lambda wanted, own: wanted | {"stock": wanted["stock"][::-1]},
    "only the stock": lambda wanted, own: own | {"stock": wanted["stock"]},
    "letters wiped": lambda wanted, own: (
        wanted | {"seats": [seat | {"letters": 0} for seat in wanted["seats"]]}
    ),
    "drawn card kept": keeps_its_drawn_card,
}


def test_an_arrangement_has_no_events():
    def telling(events):
        return lambda asked, reply: reply | {"events": events} if "state" in asked else reply

    assert run(tamper=telling([]), steps=0, **ASKED)["passed"]
    report = run(tamper=telling([{"type": "dealt", "dealer": 0}]), shrink_steps=0, **ASKED)
    assert [(f["rule"], f["path"]) for f in report["failures"]] == [("protocol.arrange", "events")]


@pytest.mark.rule("protocol.arrange")
@pytest.mark.parametrize("name", MISPLACED)
def test_a_wrong_arrangement_breaks_its_own_rule(name):
    (failure,) = run(misplace=MISPLACED[name], shrink_steps=8000, **BY_ITSELF)["failures"]
    assert (failure["rule"], failure["repeats"]) == ("protocol.arrange", "alone")
    assert "in the reply to arrange, state." in failure["message"]


class Echoes(ArrangingPort):
    def arrange(self, request):
        return {"state": request["state"]}


class Refuses(ArrangingPort):
    def arrange(self, request):
        return {"error": "unknown_op"}


class Dies(ArrangingPort):
    def arrange(self, request):
        raise KeyError("action")


class DrawsAfterIt(ArrangingPort):
    def arrange(self, request):
        super().arrange(request)
        self.draw_for(self.state.seats[0].player)
        return {"state": self.state}


@pytest.mark.parametrize(
    ("port", "rule"),
    [
        (Echoes, "protocol.arrange"),
        (Refuses, "protocol.arrange"),
        (DrawsAfterIt, "protocol.arrange"),
        (Dies, "protocol.replies"),
    ],
)
def test_an_arrangement_that_is_not_made_fails_at_the_first_deal(port, rule):
    (failure,) = run_kit(port=port, steps=0, **FIRST)["failures"]
    assert failure["rule"] == rule
    assert len(failure["actions"]) <= 2


class DealsACardTwice(ArrangingPort):
    def step(self, action):
        events = super().step(action)
        if isinstance(action, spoons.Deal):
            stock = (*self.state.stock[:-1], self.state.stock[0])
            self.state = msgspec.structs.replace(self.state, stock=stock)
        return events


@pytest.mark.parametrize("style", [ASKED, BY_ITSELF], ids=["asked", "by itself"])
def test_a_wrong_shuffle_fails_though_an_arrangement_would_have_mended_it(style):
    assert rules_of(run_kit(port=DealsACardTwice, steps=0, **style)["failures"]) == [
        "cards.conserved"
    ]
    for fault in "reshuffle_loses", "reshuffle_copies":
        (failure,) = run(fault, shrink_steps=3000, **style)["failures"]
        assert (failure["rule"], failure["repeats"]) == ("reshuffle.order", "alone")


def test_deals_that_repeat_are_still_the_ports_own():
    class NeverShuffles(ArrangingPort):
        def order(self, kind, cards):
            return cards[::3] + cards[1::3] + cards[2::3]

    (warning,) = run_kit(port=NeverShuffles, steps=0)["warnings"]
    assert "repeat an earlier one" in warning


def test_a_four_of_a_kind_from_the_ports_own_deal_is_arranged_away():
    class DealsFours(ArrangingPort):
        def order(self, kind, cards):
            if kind == "deal":
                return stacked(
                    len(self.state.seats), {1: four("K")}, rest=tuple(super().order(kind, cards))
                )
            return super().order(kind, cards)

    report = run_kit(port=DealsFours, steps=0, avoid=["slow_grabs"], **FIRST)
    assert (report["failures"], "pass.left" in report["covered"]) == ([], True)


@pytest.mark.parametrize("style", [{}, BY_ITSELF], ids=["decks", "shuffles"])
def test_a_port_that_does_not_ask_for_it_is_sent_none_and_not_held_to_its_rule(style):
    ops = set()
    report = run_kit(tamper=lambda request, reply: ops.add(request["op"]) or reply, **style)
    assert (report["passed"], ops) == (True, {"hello", "new", "act", "legal"})
    assert "protocol.arrange" not in report["covered"] + report["untested"]


def test_without_shuffles_the_hello_is_wrong():
    (failure,) = run(deals=None)["failures"]
    assert (failure["rule"], "goes with shuffles" in failure["message"]) == ("protocol.hello", True)


def test_the_state_machine_gets_stacked_hands_too():
    def hold(*faults, **style):
        few = settings(QUICK, max_examples=15, phases=[Phase.generate])
        machine = port_machine(lambda: ArrangingPort(*faults, **style))
        run_state_machine_as_test(machine, settings=few)

    hold(**STYLES["by itself"])
    hold(**EAGER)
    with pytest.raises(AssertionError, match=r"protocol\.arrange"):
        hold(misplace=MISPLACED["only the stock"], **BY_ITSELF)


def with_more(more):
    return lambda state, player: {"own": spoons.view(state, player), "more": more(state, player)}


def takers(state, player):
    return [seat.spoon for seat in state.seats]


def someone_is_close(state, player):
    return any(alike(seat.hand) == 3 for seat in state.seats if seat.player != player)


def viewing(show, **style):
    style = style | {"features": ("events", "view"), "supports": {"players": [4]}}
    return lambda: ArrangingPort(show=show, **style)


@pytest.mark.parametrize("name", ["asked", "at once", "eager", "untidy"])
@pytest.mark.parametrize(("more", "secret"), [(takers, TAKER), (someone_is_close, NEAR)])
def test_twins_catch_a_leak_that_names_no_card(more, secret, name):
    (failure,) = leaks_of(viewing(with_more(more), **STYLES[name]), steps=0).failures
    assert (failure.rule, failure.path[:9]) == ("view.secrets", "view.more")
    assert secret in failure.message


@pytest.mark.parametrize("name", STYLES)
def test_twins_find_no_leak_in_what_the_ports_own_steps_show(name):
    found = leaks_of(viewing(spoons.view, **STYLES[name]), steps=0)
    assert (found.failures, found.tested, found.caveats) == ([], True, [])


def test_twins_catch_a_look_at_the_own_queue_of_a_port_that_draws_at_once():
    def own_queue(state, player):
        return [seat.waiting for seat in state.seats if seat.player == player]

    assert leaks_of(viewing(with_more(own_queue), **EAGER), steps=0).failures


def test_twins_catch_a_leak_of_a_port_that_draws_by_whim():
    port = viewing(with_more(someone_is_close), **STYLES["by whim"])
    assert NEAR in leaks_of(port, steps=0).failures[0].message


def test_a_secret_that_the_ports_own_grabs_leave_no_room_for_is_named():
    found = leaks_of(viewing(with_more(takers), **STYLES["with bots"]), steps=6000)
    assert not found.failures
    assert "no twin games could vary" in found.limits[0]
    assert TAKER in found.limits[0]


def test_a_view_that_recalls_the_ports_own_deal_is_no_leak():
    class Recalls(ArrangingPort):
        def arrange(self, request):
            self.first_seen = [seat.hand for seat in self.state.seats]
            return super().arrange(request)

        def view(self, request):
            return {"view": [super().view(request), self.first_seen[0]]}

    found = leaks_of(lambda: Recalls(features=("view",), **BY_ITSELF), steps=0)
    assert (found.failures, found.tested) == ([], True)


def test_a_saved_leak_shows_again(tmp_path):
    style = EAGER | {"features": ("view",), "supports": {"players": [4]}, "steps": 100}
    (failure,) = run(show=with_more(takers), save=tmp_path, **style)["failures"]
    saved = tmp_path / "view.secrets.jsonl"
    (again,) = run(show=with_more(takers), replay=saved, **style)["failures"]
    assert again["message"] == failure["message"]
    assert run(replay=saved, **style)["passed"]


def test_without_it_the_last_line_says_that_views_had_the_weaker_test():
    report = run_kit(port=StyledViewer, steps=300, **BY_ITSELF)
    last_line = report["text"].splitlines()[-1]
    assert report["passed"]
    assert "view.secrets had only the weaker test" in last_line
    assert "arrange" in last_line
