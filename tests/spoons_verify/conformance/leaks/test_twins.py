"""The test of views by twin games."""

import pytest
from msgspec.structs import replace

import spoons
from spoons import Deal, Grab, Leave
from spoons_verify.play.plan import Plan
from spoons_verify.play.twins.schedule import Schedule
from spoons_verify.play.twins.secrets import SECRETS
from spoons_verify.protocol import wire
from tests.support.viewing_port import (
    HAND,
    HARMLESS,
    LEAKS,
    QUEUE,
    TAKER,
    StyledViewer,
    ViewingPort,
    leaks_of,
)

pytestmark = pytest.mark.rule("view.secrets")
slow = pytest.mark.slow

# These need a whole stock drawn, which is soonest at a large table.
LONG = ("reshuffled_order", "stock_after_a_reshuffle", "last_card_of_the_stock")


def showing(more, **hello):
    return lambda: ViewingPort(more, hello).handle


@slow
@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_found_and_its_secret_is_named(name):
    secret, more = LEAKS[name]
    hello = {"supports": {"players": [10]}} if name in LONG else {}
    (failure,) = leaks_of(showing(more, **hello)).failures
    assert (failure.rule, failure.path[:9]) == ("view.secrets", "view.more")
    assert failure.expected != failure.actual or name in ("true_for_one", "keys_by_nearness")
    assert secret is None or secret in failure.message
    assert failure.fields["minimal"]


@slow
def test_a_leak_late_in_a_game_is_found():
    port = showing(lambda p: p.own and p.own.letters > 4 and p.hands, supports={"players": [3]})
    (failure,) = leaks_of(port).failures
    assert failure.rule == "view.secrets"


@slow
@pytest.mark.parametrize("name", HARMLESS)
def test_what_merely_changes_is_no_leak(name):
    found = leaks_of(showing(HARMLESS[name]), steps=0)
    assert (found.failures, found.tested) == ([], True)


@slow
def test_a_correct_port_with_a_clock_and_a_counter_passes_twenty_runs_of_twenty():
    noises = [HARMLESS[name] for name in ("clock_that_seldom_ticks", "every_other_game")]
    for seed in range(20):
        port = showing(
            lambda p: [each(p) for each in noises], supports={"players": [2 + seed % 11]}
        )
        found = leaks_of(port, steps=0, seed=seed)
        assert (found.failures, found.tested) == ([], True)


def test_what_was_ignored_is_listed():
    more = showing(lambda p: {"seats": [{"name": "Ada", "ping": next(p.counter)}]})
    ignored = (
        "Whatever differs between two plays of one game was ignored, in view.more.seats[].ping."
    )
    assert ignored in leaks_of(more, steps=0).limits


@pytest.mark.parametrize("name", ["nothing", "counter", "coin"])
def test_a_view_that_does_not_follow_the_own_hand_tests_nothing(name):
    found = leaks_of(lambda: ViewingPort(HARMLESS[name], bare=True).handle, steps=0)
    assert (found.failures, found.tested) == ([], False)
    assert "does not change with the player's own hand" in found.limits[0]


@slow
def test_a_known_leak_hides_no_leak_in_another_field():
    def two(port):
        return {"next": port.state.stock[:1], "takers": port.takers()}

    port = showing(two, supports={"players": [3]})
    assert len(leaks_of(port, steps=0).failures) == 1
    failures = leaks_of(port, steps=0, every_field=True).failures
    assert [each.path for each in failures] == ["view.more.next[0]", "view.more.takers[0]"]
    assert TAKER in failures[1].message


def test_a_view_of_nothing_but_a_secret_still_fails():
    assert leaks_of(lambda: ViewingPort(LEAKS["spoon_holders"][1], bare=True).handle).failures


def test_the_pair_is_cut_down_to_one_deal_and_two_cards():
    (failure,) = leaks_of(showing(lambda p: p.state.stock[:1])).failures
    (new, deal), (_, other_deal) = failure.game, failure.twin.game
    assert (new.request.players, type(deal.request)) == (2, Deal)
    assert len({*enumerate(deal.request.deck)} - {*enumerate(other_deal.request.deck)}) == 2
    assert (failure.expected, failure.actual) == (deal.after.stock[0], other_deal.after.stock[0])
    assert failure.message == "player 0 learns the next card of the stock from view.more[0]"
    assert f"the stock is {failure.expected} in A and {failure.actual} in B" in failure.hints[0]


@slow
def test_a_player_who_is_out_is_called_so():
    (failure,) = leaks_of(showing(LEAKS["hands_to_who_is_out"][1])).failures
    assert failure.twin.viewer in failure.game[-1].after.out
    assert f"who is out, learns {HAND}" in failure.message


@slow
@pytest.mark.parametrize("avoid", [(), ("queues", "stealth", "slow_grabs", "false_grabs")])
def test_each_secret_is_varied_alone_at_every_table(avoid):
    plan = Plan.for_port(wire.Greeting(1, 1, avoid=avoid), seed=0)
    schedule, varied = Schedule(plan.values, plan.capabilities, seed=0), set()
    for family in schedule.families():
        if schedule.complete:
            break
        varied |= {(twins.other[0].request.players, twins.secret) for twins in family}
    everything = {(players, secret) for players in range(2, 13) for secret in SECRETS}
    # Of two players, the one has passed all that is in the other's queue, and one spoon ends it.
    assert everything - varied == {(2, QUEUE), (2, TAKER)}


@slow
@pytest.mark.parametrize("avoid", [*([each] for each in wire.AVOIDABLE), wire.AVOIDABLE])
def test_twins_keep_to_what_the_port_avoids_and_supports(avoid):
    supports = {"players": [3, 9], "word": ["PIG"], "early_grab": ["refused", "loses"]}
    found = leaks_of(lambda: StyledViewer(avoid=avoid, supports=supports), steps=6000)
    assert (found.failures, found.tested) == ([], True)


def spoon_holders(state, player):
    return spoons.view(state, player), [seat.spoon for seat in state.seats]


@slow
@pytest.mark.parametrize("avoid", [[], ["slow_grabs"], ["secret_grabs"]])
def test_only_a_port_that_avoids_secret_grabs_may_show_who_holds_a_spoon(avoid):
    style = {"avoid": avoid, "supports": {"players": [3]}}
    found = leaks_of(lambda: StyledViewer(spoon_holders, **style), steps=5000)
    assert bool(found.failures) == (avoid != ["secret_grabs"])
    assert found.failures or TAKER in found.limits[0]


def grab_is_good(state, player):
    good = any(spoons.four_of_a_kind(seat.hand) for seat in state.seats)
    seated = player not in state.out and not any(seat.spoon for seat in state.seats)
    return spoons.view(state, player), seated and good


@slow
@pytest.mark.parametrize(("early_grab", "leaks"), [("refused", False), ("loses", True)])
def test_what_the_legal_moves_tell_is_no_secret(early_grab, leaks):
    supports = {"players": [4], "false_grab": ["any_hand"], "early_grab": [early_grab]}
    found = leaks_of(lambda: StyledViewer(grab_is_good, supports=supports), steps=5000)
    assert bool(found.failures) == leaks


def test_only_a_port_that_offers_it_is_sent_a_leave():
    def kinds(*features):
        plan = Plan.for_port(wire.Greeting(1, 1, features=features), seed=0)
        families = Schedule(plan.values | {"players": [3]}, plan.capabilities, seed=0).families()
        games = (twins.other for _ in range(60) for twins in next(families))
        return {type(step.request) for game in games for step in game}

    assert {Leave, Grab} <= kinds("leave")
    assert Leave not in kinds()


def test_a_wrong_deal_is_not_taken_for_a_leak():
    def in_blocks():
        return StyledViewer(lambda state, player: state.seats[0].hand, "dealt_in_blocks")

    assert [failure.rule for failure in leaks_of(in_blocks, steps=0).failures] == ["deal.order"]
    found = leaks_of(in_blocks, steps=0, faulty=True)
    assert (found.failures, found.tested) == ([], False)
    assert "the state went wrong" in found.warnings[0].message


@slow
def test_views_that_a_known_failure_keeps_out_of_reach_are_no_clean_pass():
    def leaks_once_somebody_is_out(state, player):
        leaks = state.out and 0 not in state.out  # The deal has then moved.
        return [seat.hand for seat in state.seats if leaks or seat.player == player]

    def start():
        supports = {"players": [4], "next_dealer": ["left"]}
        return StyledViewer(leaks_once_somebody_is_out, "deal_moves_right", supports=supports)

    found = leaks_of(start, faulty=True)
    assert not found.tested
    assert "view.secrets was not tested" in found.warnings[0].message


def test_a_view_that_changes_the_game_fails():
    def turns_the_stock(port):
        port._state = replace(port.state, stock=port.state.stock[::-1])

    (failure,) = leaks_of(showing(turns_the_stock), steps=0).failures
    assert failure.path.startswith("state")
    assert "asking for views" in failure.hints[0]


def test_a_reply_without_a_view_is_a_wrong_type():
    def unknown_op(request, reply):
        return {"id": reply["id"], "error": "what?"} if request["op"] == "view" else reply

    found = leaks_of(lambda: StyledViewer(tamper=unknown_op))
    assert ([failure.rule for failure in found.failures], found.tested) == (
        ["protocol.types"],
        False,
    )
