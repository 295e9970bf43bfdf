"""The page as a report, and the way through its games."""

import pytest

from spoons import DECK, Deal, Draw, Grab, Leave, Rules
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import answer_all
from spoons_verify.protocol.wire import table_of
from spoons_verify.reports.failure import Failure
from tests.support.logs import records_of, sample
from tests.support.verdicts import (
    long_game,
    on_a_port,
    on_games,
    queued,
    with_seat,
    wrong_queue,
)

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]

NASTY = "</script><img src=x><!--"


def test_a_pass_shows_its_verdict_rules_limits_and_command_and_no_controls(visit):
    page = visit(on_a_port())
    text = page.inner_text("body")
    assert text.startswith("PASSED")
    for said in "5 passed", "deal.order", "1 untested", "Concurrency", "node 'my port.js'":
        assert said in text
    assert page.locator("button").count() == 0


def test_a_stale_entry_is_a_fail_and_a_known_failure_is_a_pass(visit):
    stale = visit(on_a_port(stale=["grab.once"])).inner_text("#verdict")
    assert stale.startswith("FAILED")
    assert "grab.once is listed as a known failure" in stale
    page = visit(on_a_port(wrong_queue(known=True)))
    assert page.inner_text("#verdict").startswith("PASSED")
    assert page.inner_text("#failure h2") == "Known failure queue.order"


def test_what_could_not_be_checked_and_a_fatal_warning_are_told(visit):
    text = visit(on_a_port(error="the port does not start")).inner_text("#verdict")
    assert (text.startswith("NOT CHECKED"), "does not start" in text) == (True, True)
    page = visit(on_a_port(warning="it exited with 3", strict=True))
    assert "fatal under --strict" in page.inner_text("#verdict.failed")
    assert "leaked 8 bytes" in page.inner_text(".warnings")


def test_a_failure_with_no_game_shows_standard_error_hints_and_its_command(visit):
    more = {"stderr": ["Segmentation fault"], "hints": ["Try this."], "rerun": ["run", "a b"]}
    page = visit(on_a_port(wrong_queue(known=True), Failure("protocol.hello", "it died", **more)))
    text = page.inner_text("#failure")
    assert all(said in text for said in ("it died", "Segmentation", "Try this.", "run 'a b'"))
    assert page.is_hidden("#table")


def test_the_wrong_step_is_told_as_what_the_rules_require(visit):
    game = [*answer_all([Rules(3), Deal(DECK), Draw(1), Grab(0)])]
    page = visit(on_a_port(Failure("draw.queue", "it was accepted", game=game[:-1])))
    assert page.text_content("#say").endswith("draw: must be refused with nothing_waiting")
    records = records_of(game)
    records[-1]["state"]["spoons"] = 1
    page = visit(records)
    assert page.text_content("#say").startswith("by the rules, player 0 grabs falsely")
    assert page.text_content("#ending").startswith("By the rules, player 0 loses round 1")
    page.click("#previous")
    assert page.text_content("#say").endswith("draw: refused with nothing_waiting")


def test_buttons_keys_and_slider_step_through_a_game(visit):
    page = visit(sample())
    page.click("#next")
    assert page.text_content("#say") == "player 0 deals"
    assert page.text_content('[data-player="1"] .cards') == "10♣10♦10♥10♠"
    page.keyboard.press("ArrowRight")
    assert page.text_content("#say") == "player 1 tries to draw: refused with nothing_waiting"
    page.fill("#slider", "4")
    assert page.text_content("#say") == "player 0 passes 7H to player 1"
    assert page.text_content('[data-path="state.seats[1].waiting"]') == "queue7♥"
    page.keyboard.press("End")
    assert page.text_content("#say").endswith("player 1 wins")
    assert page.is_hidden("#to-failure")


def test_the_round_buttons_stop_where_a_round_says_who_lost_and_why(visit):
    page = visit(sample())
    page.click("#next-round")
    lost = "Player 0 loses round 1: no spoon was left for them. Player 1 held TC TD TH TS."
    assert page.text_content("#ending") == lost
    assert page.locator(".letters b").all_text_contents() == ["Ț", ""]
    page.click("#next-round")
    assert page.text_content("#ending").startswith("Player 0 loses round 2 by a false grab")
    page.keyboard.press("PageUp")
    assert page.text_content("#ending") == lost


def test_house_rules_a_leave_and_a_resumed_game_are_shown(visit):
    rules = Rules(3, early_grab="refused")
    game = [*answer_all([rules, Deal(DECK), Grab(0), Draw(0), Leave(1)])]
    header, _, *moves = records_of(game)
    resumed = {"format": 2, "rules": header["rules"], "round": 5}
    page = visit([resumed | {"resume": codec.as_json(table_of(game[1].after))}, *moves])
    assert page.text_content("#where").startswith("round 5, move 0")
    assert page.locator(".seat .card").count() == 12
    assert "early_grab refused" in page.text_content(".options")
    page.click("#next")
    assert page.text_content("#say").endswith("refused with too_early")
    page.click("#next-round")
    assert page.text_content("#ending").startswith("Round 5 is void: player 1 left")
    assert page.text_content('[data-path="state.out"]') == "Out: player 1"


def test_mixed_tables_are_sorted_into_their_games(visit):
    tables = [[line | {"table": n} for line in records_of(queued(n, 2))] for n in (2, 5)]
    page = visit(
        [line for pair in zip(*tables, strict=True) for line in pair], "--game-key", "table"
    )
    for index, seats in enumerate((2, 5)):
        page.select_option("#games", index=index)
        page.click("#last")
        assert page.locator(".seat").count() == seats
        assert page.text_content("#where") == f"round 1, move 5 of 5, line {11 + index}"


def test_an_audited_fault_is_listed_by_its_line(visit):
    state = sample()[1]["state"]
    state["stock"][0] = "TS"
    page = visit([state], command="audit")
    assert "log.jsonl, line 1" in page.text_content("#list")
    assert page.text_content("#rule") == "cards.conserved"


def test_back_forward_and_reload_keep_the_game_and_the_move(visit):
    page = visit(on_games(*(queued(2 + number % 5, 2) for number in range(25))))

    def position():
        move = page.text_content("#where").split()[3]
        return page.input_value("#games"), page.locator(".seat").count(), move

    page.select_option("#games", index=19)
    page.fill("#slider", "3")
    page.click("#list li:nth-child(2) a")
    page.go_back()
    assert position() == ("log, game 20 (passed)", 6, "3")
    page.reload()
    assert position() == ("log, game 20 (passed)", 6, "3")
    page.go_forward()
    assert position() == ("log, game 2 (passed)", 3, "0")
    page.goto("about:blank")
    page.go_back()
    assert position() == ("log, game 2 (passed)", 3, "0")
    page.goto(page.url.partition("#")[0] + "#game=x&move=99")
    assert position() == ("log, game 1 (passed)", 2, "5")


def test_words_names_and_a_ports_replies_stay_text(visit):
    page = visit(records_of(answer_all([Rules(2, NASTY)])), name="<img src=y>.jsonl")
    assert NASTY in page.text_content(".options")
    assert "<img src=y>" in page.text_content("#verdict")
    assert page.locator("img").count() == 0
    game = queued()
    state = with_seat(game[-1].after, 0, hand=(NASTY, "\ud800"), letters=-(10**30))
    texts = {"hints": [NASTY], "stderr": [NASTY + "\0"], "rerun": [NASTY]}
    failure = Failure("draw.stock", NASTY, NASTY, 1, NASTY, state=state, game=game, **texts)
    page = visit(on_a_port(failure, warning=NASTY + "\ud800", error=NASTY))
    page.check("#show-actual")
    assert page.text_content("#stderr") == NASTY + "\\x00"
    assert page.locator("img").count() == 0


def test_a_game_of_20000_moves_opens(visit):
    records = records_of(long_game())
    page = visit(records)
    page.keyboard.press("End")
    assert f"move {len(records) - 1} of" in page.text_content("#where")
