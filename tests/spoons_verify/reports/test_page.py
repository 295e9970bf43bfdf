"""The HTML page, in headless Chromium."""

from itertools import combinations
from random import Random

import pytest
from playwright.sync_api import sync_playwright

from spoons import Rules
from spoons_verify.play.script import Script
from tests.support.browser import launch
from tests.support.commands import spoons
from tests.support.kit import conform, odd_port
from tests.support.logs import long_game, records_of, sample, saved

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, made from records if any are given. It may raise no error and fetch nothing."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 850}, offline=True), []
    target = tmp_path / "page.html"
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url == target.as_uri() or trouble.append(request))

    def open_page(records=None, name="log.jsonl"):
        if records:
            spoons("replay", saved(tmp_path, records, name), "--html", target)
        page.goto(target.as_uri())
        return page

    yield open_page
    page.close()
    assert trouble == []


def test_buttons_keys_and_slider_step_through_a_game(visit):
    page = visit(sample())
    page.click("#next")
    assert page.text_content("#say") == "player 0 deals"
    assert page.locator(".seat").nth(1).locator(".card").all_text_contents() == [
        "10♣",
        "10♦",
        "10♥",
        "10♠",
    ]
    page.keyboard.press("ArrowRight")
    assert page.text_content("#say") == "player 1 tries to draw: refused with nothing_waiting"
    page.click("#next-round")
    assert page.text_content("#where") == "round 2, move 10 of 11, line 11"
    assert page.locator(".letters b").all_text_contents() == ["Ț", ""]
    page.keyboard.press("PageUp")
    assert page.text_content("#where").startswith("round 1, move 1 ")
    page.fill("#slider", "4")
    assert page.text_content("#say") == "player 0 passes 7H to player 1"
    assert page.text_content('[data-path="state.seats[1].waiting"]') == "queue7♥"
    page.keyboard.press("End")
    assert page.text_content("#say").endswith("player 1 wins")
    assert page.is_hidden("#to-failure")


def test_the_page_opens_at_the_failure_with_the_wrong_field_marked(visit):
    spoilt = sample()
    spoilt[3]["state"]["seats"][0]["drawn"] = "KD"
    page = visit(sample() + spoilt)
    assert page.text_content("#rule") == "draw.stock"
    assert (page.text_content("#expected"), page.text_content("#actual")) == ('"7H"', '"KD"')
    assert page.text_content(".wrong") == "7♥"
    page.check("#show-actual")
    assert page.text_content(".wrong") == "K♦"
    page.click("#first")
    assert page.is_hidden("#failure")
    page.keyboard.press("f")
    assert page.is_visible("#failure")
    page.select_option("#games", index=0)
    assert page.is_hidden("#to-failure")


def test_words_names_and_a_ports_replies_stay_text(visit, tmp_path):
    word = "</script><img src=x><!--"
    script = Script(Rules(2, word), Random(0))
    page = visit(records_of(script.exchanges), name="<img src=y>.jsonl")
    assert page.text_content(".word") == f"Word: {word}"
    assert "<img src=y>" in page.text_content("h1")
    assert page.locator("img").count() == 0
    conform(odd_port("nasty"), "--html", tmp_path / "page.html")
    assert "<b>&\\u0000]]></script>" in visit().text_content("#actual")


def test_a_failure_before_any_game_is_shown_too(visit, tmp_path):
    conform(odd_port("protocol_2"), "--html", tmp_path / "page.html")
    assert "protocol version 2" in visit().text_content("#message")


@pytest.mark.parametrize("players", range(2, 13))
def test_nothing_on_the_table_overlaps(visit, players):
    script = Script(Rules(players), Random(0))
    script.deal()
    script.drain(0)
    script.draw(1)
    page = visit(records_of(script.exchanges))
    page.click("#last")
    boxes = [each.bounding_box() for each in page.locator(".seat, .middle").all()]
    assert len(boxes) == players + 1
    for one, other in combinations(boxes, 2):
        spans = [
            (one[at], one[length], other[at], other[length])
            for at, length in (("x", "width"), ("y", "height"))
        ]
        assert any(a + long <= b or b + wide <= a for a, long, b, wide in spans)


def test_a_game_of_20000_moves_opens(visit):
    records = long_game()
    page = visit(records)
    page.keyboard.press("End")
    assert f"move {len(records) - 1} of" in page.text_content("#where")
