"""The table that the page draws: what is marked on it, and how it fits the screen."""

from itertools import combinations

import pytest
from msgspec.structs import replace

from spoons import DECK, Deal, Grab, Rules
from spoons_verify.protocol.exchange import answer_all
from spoons_verify.reports.failure import Failure
from tests.support.logs import sample
from tests.support.verdicts import (
    leak,
    on_a_port,
    queued,
    with_seat,
    wrong_queue,
)

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]

BOXES = "nodes => nodes.map((node) => node.getBoundingClientRect().toJSON())"


def marked(page):
    return page.locator("#table .wrong").all_text_contents()


def with_a_doubled_card():
    state = sample()[1]["state"]
    state["stock"][30] = "TS"
    return state


def test_the_page_opens_at_the_failure_and_labels_both_tables(visit):
    spoilt = sample()
    spoilt[3]["state"]["seats"][0]["drawn"] = "KD"
    page = visit(sample() + spoilt)
    assert page.locator("#list .badge").all_text_contents() == ["passed", "failed"]
    assert (page.text_content("#expected"), page.text_content("#actual")) == ('"7H"', '"KD"')
    assert (page.text_content(".caption"), marked(page)) == ("Expected, by the rules", ["7♥"])
    page.check("#show-actual")
    assert (page.text_content(".caption"), marked(page)) == ("Actual, as it was given", ["K♦"])
    page.click("#first")
    assert page.is_hidden("#failure")
    page.keyboard.press("f")
    assert page.is_visible("#failure")


def test_seats_are_named_by_their_players_once_the_deal_has_moved(visit):
    game = [*answer_all([Rules(3), Deal(DECK), Grab(0), Deal(DECK)])]
    state, path = with_seat(game[-1].after, 2, letters=0), "state.seats[2].letters"
    failure = Failure("letter.next", f"{path} is 0", path, 1, 0, state=state, game=game)
    page = visit(on_a_port(failure))
    assert page.text_content("#message") == "player 0's count of letters is 0"
    assert page.locator('[data-player="0"] .letters.wrong').count() == 1
    assert "seats[" not in page.inner_text("body")


def test_a_seat_whose_player_is_in_dispute_is_named_by_its_place(visit):
    game = queued(cards=0)
    state = replace(game[-1].after, seats=game[-1].after.seats[::-1])
    told = {"state": state, "game": game, "hints": ["`seats[1].hand` and `seats[2].hand` differ."]}
    page = visit(on_a_port(Failure("dealer.next", "state.seats[0].player is 2", **told)))
    assert page.text_content("#message") == "the dealer is 2"
    hands = "player 1's hand and the hand of the player 2 to the dealer's left differ."
    assert page.text_content("#hints") == hands


def test_a_strict_audit_shows_only_the_rules_that_were_given(visit):
    page = visit([with_a_doubled_card()], command="audit")
    assert (page.text_content(".options"), "?" in page.inner_text("#table")) == ("", False)
    assert page.locator(".letters").all_text_contents() == ["letters: 0"] * 2
    page = visit([with_a_doubled_card()], "--word", "PIG", command="audit")
    assert page.text_content(".options") == 'word "PIG"'


def test_a_strict_audits_doubled_card_is_marked_in_both_places(visit):
    page = visit([with_a_doubled_card()], command="audit")
    assert marked(page) == ["10♠", "10♠"]
    assert "seats[" not in page.inner_text("body")


def test_a_leaked_card_is_marked_at_the_line_of_its_message(visit):
    header, deal, *rest = sample()
    message = {"to": 0, "sent": {"hand": ["AC", "2D", "3H", "4S"], "peek": "TH"}}
    page = visit([header | {"format": 2}, deal, message, *rest])
    assert (page.text_content("#rule"), marked(page)) == ("view.secrets", ["10♥"])
    assert page.text_content("#where").endswith("line 3")


def test_each_wrong_card_is_marked_however_deep_and_no_other(visit):
    page = visit(on_a_port(wrong_queue(cards=30)))
    assert marked(page) == ["J♣", "J♦"]
    page.check("#show-actual")
    assert marked(page) == ["J♦", "J♣"]
    game = queued(cards=0)
    short = with_seat(game[-1].after, 0, hand=("3S", "3C", "2D", "KS"))
    short = replace(short, stock=tuple(card for card in short.stock if card != "9H"))
    page = visit(on_a_port(Failure("deal.order", "wrong", state=short, game=game)))
    assert marked(page) == ["A♥", "9♥"]


def test_a_leak_shows_both_games_both_values_and_the_secret_that_differs(visit):
    page = visit(on_a_port(leak()))
    assert page.locator("#values .pair > div").all_text_contents() == ['Game A"AC"', 'Game B"KS"']
    assert "viewer" in page.text_content('[data-player="0"]')
    page.check("#show-actual")
    page.click("#previous")
    assert (page.text_content(".caption"), marked(page)) == ("Game B", ["K♠", "A♣"])


@pytest.mark.parametrize(
    ("width", "players"), [(390, 2), (390, 12), (900, 12), *((1280, n) for n in (2, 3, 4, 7, 11))]
)
def test_nothing_overlaps_sticks_out_or_is_too_small_to_read(visit, width, players):
    failure = wrong_queue(players, cards=52 - 4 * players, rerun=["x" * 300], stderr=["y" * 300])
    page = visit(on_a_port(failure, warning="z" * 300), size=(width, 850))
    boxes = page.eval_on_selector_all(".seat, .middle, #failure", BOXES)
    assert len(boxes) == players + 2
    for one, other in combinations(boxes, 2):
        ends = ("right", "left"), ("bottom", "top")
        assert any(one[a] <= other[b] or other[a] <= one[b] for a, b in ends)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    cramped = """nodes => nodes.filter((node) => node.scrollWidth > node.clientWidth
        || parseFloat(getComputedStyle(node).fontSize) < 12).length"""
    assert page.eval_on_selector_all("main, #table, .seat, .card", cramped) == 0
