"""A wrong step spoils one step: the kit plays on from the port's state while it learns anything."""

from itertools import count

import pytest
from msgspec.structs import replace

from spoons import Deal, Pass, four_of_a_kind
from spoons_verify.conformance.session import SPOILT_GAMES
from tests.support.kit import rules_of, run_kit
from tests.support.styled_port import RELEASED, StyledPort

pytestmark = pytest.mark.slow

HURRY = {"shrink_steps": 0}
BY_ITSELF = {"deals": "unasked", "reshuffles": "in_draw"}
SMALL = {"players": [3], "word": ["NO"]}


class DiesOfItsFifthReshuffle(StyledPort):
    in_this_round = 0

    def step(self, action):
        self.in_this_round += isinstance(action, self.engine.Reshuffle)
        if isinstance(action, self.engine.Deal):
            self.in_this_round = 0
        if self.in_this_round == 5:
            raise RuntimeError("the fifth reshuffle")
        return super().step(action)


def test_a_crash_behind_a_known_failure_is_found():
    style = {"known": ["queue.order"], "supports": SMALL, "steps": 9000, **HURRY}
    report = run_kit("last_in_first_out", port=DiesOfItsFifthReshuffle, **style)
    (failure,) = report["failures"]
    assert "RuntimeError: the fifth reshuffle" in failure["stderr"]


class DiscardsTheWinningCard(StyledPort):
    """The card of a pass that makes four of a kind goes to the discards, or is lost."""

    loses_it = False

    def step(self, action):
        events, state = super().step(action), self.state
        if isinstance(action, Pass) and any(four_of_a_kind(seat.hand) for seat in state.seats):
            without = [
                [card for card in seat.waiting if card != action.card] for seat in state.seats
            ]
            seats = tuple(
                replace(s, waiting=(*w,)) for s, w in zip(state.seats, without, strict=True)
            )
            discard = (*state.discard, action.card) if seats != state.seats else state.discard
            self.state = replace(
                state, seats=seats, discard=state.discard if self.loses_it else discard
            )
        return events


class LosesTheWinningCard(DiscardsTheWinningCard):
    loses_it = True


ONLY_BY_FOUR = {
    "known": ["pass.left"],
    "avoid": ["false_grabs"],
    "features": (),
    **BY_ITSELF,
    **HURRY,
}


def test_a_second_fault_behind_a_known_failure_is_found():
    style = ONLY_BY_FOUR | {"port": DiscardsTheWinningCard, "supports": SMALL, "steps": 3000}
    report = run_kit(**style)
    assert (report["passed"], "game.win" in report["covered"]) == (True, True)
    assert rules_of(run_kit(house={"word": "N" * 32}, **style)["failures"]) == ["player.out"]


def test_a_known_failure_that_keeps_a_rule_from_being_tested_is_a_warning():
    class NeverWinsAtTheLastSeat(LosesTheWinningCard):
        def step(self, action):
            events, state = super().step(action), self.state
            if isinstance(action, Pass) and four_of_a_kind(state.seats[-1].hand):
                self.state = replace(state, discard=state.discard[:-1])
            return events

    style = ONLY_BY_FOUR | {"known": ["pass.left", "pass.discard"], "supports": SMALL}
    report = run_kit(port=NeverWinsAtTheLastSeat, steps=3000, **style)
    assert (report["passed"], "game.win" in report["untested"]) == (True, True)
    assert "game.win" in report["warnings"][0]


@pytest.mark.parametrize("seed", range(3))
def test_a_list_is_not_stale_by_the_luck_of_a_shuffle(seed):
    """Kings are reached in some of these runs and not in others."""
    known, seeds = ["spoons.removal", "grab.first"], count(1000 * seed + 1)
    style = {"known": known, "seed": lambda: next(seeds), **BY_ITSELF, **HURRY}
    report = run_kit("spoon_not_removed", "kings_do_not_count", steps=2500, **style)
    assert (report["passed"], report["stale"]) == (True, [])
    assert "grab.first" in rules_of(report["known_failures"]) + report["untested"]


def test_an_entry_is_stale_for_a_port_that_shuffles_once_every_case_was_played():
    style = {"known": ["grab.once"], "supports": SMALL, **BY_ITSELF}
    assert run_kit(steps=20_000, **style)["stale"] == ["grab.once"]


def test_two_faults_of_which_one_spoils_every_deal_are_both_reported():
    report = run_kit("dealt_in_blocks", "letter_to_wrong_player", steps=2500, **HURRY)
    assert {"deal.order", "round.loser"} <= {*rules_of(report["failures"])}


class LosesTheFrontOfALongQueue(StyledPort):
    def step(self, action):
        events, state = super().step(action), self.state
        if isinstance(action, self.engine.Draw):
            seats = (
                replace(s, waiting=s.waiting[s.player == action.player :]) for s in state.seats
            )
            self.state = replace(state, seats=tuple(seats))
        return events


def test_a_card_lost_in_a_step_with_a_known_failure_is_told_and_makes_no_entry_stale():
    style = {"port": LosesTheFrontOfALongQueue, "known": ["queue.order", "draw.queue"], **HURRY}
    report = run_kit("last_in_first_out", steps=0, **style)
    assert (report["stale"], "cards.conserved" in report["untested"]) == ([], True)
    assert any(
        "breaks cards.conserved" in each and "nowhere" in each for each in report["warnings"]
    )


class LosesACardAtEveryDeal(StyledPort):
    def step(self, action):
        events = super().step(action)
        if isinstance(action, Deal):
            self.state = replace(self.state, stock=self.state.stock[1:])
        return events


@pytest.mark.parametrize("known", [[], ["cards.conserved"]])
def test_a_run_stops_when_the_port_cannot_get_past_a_fault(known):
    report = run_kit(port=LosesACardAtEveryDeal, steps=100_000, known=known, **BY_ITSELF)
    assert rules_of(report["failures"] + report["known_failures"]) == ["cards.conserved"]
    assert report["games"] < 2 * SPOILT_GAMES
    assert "stopped early" in report["text"]


class WipedByBadRules(StyledPort):
    def new(self, request):
        reply = super().new(request)
        if "error" in reply and self.state:
            self.state = self.engine.new_game(self.state.rules)
        return reply


@pytest.mark.parametrize("style", [{}, {"deals": "asked"}], ids=["decks", "own"])
def test_a_refused_new_that_wipes_the_old_game_breaks_that_rule(style):
    report = run_kit(port=WipedByBadRules, steps=2500, **style, **HURRY)
    assert rules_of(report["failures"]) == ["protocol.games"]


def test_a_wrong_dealer_after_a_leave_is_not_blamed_on_the_letters():
    report = run_kit("leaving_moves_the_deal", features=(*RELEASED, "leave"), steps=0, **HURRY)
    (failure,) = report["failures"]
    assert (failure["rule"], failure["path"]) == ("player.leave", "state.seats[0].player")


class SeatsThree(StyledPort):
    def new(self, request):
        return super().new({"rules": request["rules"] | {"players": self.seats(request["rules"])}})

    def seats(self, rules):
        return 3 if 2 <= rules["players"] <= 12 else 0


class RefusesOtherTables(SeatsThree):
    def seats(self, rules):
        return 3 if rules["players"] == 3 else 0


class DiesOfOtherTables(SeatsThree):
    def seats(self, rules):
        assert rules["players"] == 3
        return 3


@pytest.mark.parametrize("style", [{}, BY_ITSELF], ids=["decks", "own"])
@pytest.mark.parametrize("port", [SeatsThree, RefusesOtherTables, DiesOfOtherTables])
def test_a_port_that_plays_only_three_players_is_told_to_say_so(port, style):
    first, *_ = run_kit(port=port, steps=300, **style, **HURRY)["failures"]
    assert '"supports":{"players":[3]}' in first["hints"][0]


def test_a_run_too_short_for_every_scenario_says_so_on_its_last_line():
    caveat = "too short to play every scenario"
    assert caveat in run_kit(steps=0)["text"].splitlines()[-1]
    assert caveat in run_kit(steps=500, **BY_ITSELF)["text"].splitlines()[-1]
    assert caveat not in run_kit(steps=20_000, supports=SMALL)["text"]
