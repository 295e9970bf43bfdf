"""The page as a report, and the way through its games."""

import re

import pytest
from playwright.sync_api import expect

from spoons import DECK, Deal, Draw, Grab, Leave, Pass, Rules
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import answer_all
from spoons_verify.protocol.wire import table_of
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import CheckVerdict
from tests.support.logs import as_lines, deal_of, records_of, sample
from tests.support.verdicts import (
    long_game,
    on_a_port,
    on_games,
    queued,
    with_seat,
    wrong_queue,
)

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]

PATIENCE = 60_000
PHONE = (390, 700)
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
    lost = "Player 0 loses round 1: no spoon was left for them. "
    lost += "Player 1 held TC TD TH TS and took the first spoon."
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

    def travel(steps, to):
        """Playwright's own way back waits for a load, which Firefox does not make."""
        page.evaluate(f"history.go({steps})")
        expect(page.locator("#list [aria-current] b")).to_have_text(to, timeout=PATIENCE)

    page.select_option("#games", index=19)
    page.fill("#slider", "3")
    page.click("#list li:nth-child(2) a")
    travel(-1, to="log, game 20")
    assert position() == ("log, game 20 (passed)", 6, "3")
    page.reload()
    assert position() == ("log, game 20 (passed)", 6, "3")
    travel(1, to="log, game 2")
    assert position() == ("log, game 2 (passed)", 3, "0")
    address = page.url.partition("#")[0]
    page.goto("about:blank")
    page.goto(address + "#game=x&move=99")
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


def test_a_rule_that_was_at_stake_in_a_failing_step_is_not_green(visit):
    faults = wrong_queue(at_stake=["queue.order", "draw.stock"]), Failure("grab.once", "twice")
    page = visit(on_a_port(*faults))
    green = page.locator("#rules details:has(.passed) code").all_text_contents()
    assert green == ["deal.order", "grab.false"]
    assert page.locator("#rules details:has(.in-doubt) code").all_inner_texts() == ["draw.stock"]


def test_a_game_that_cannot_be_read_is_marked_as_not_checked(visit):
    header, deal, *_ = sample()
    page = visit(as_lines([*sample(), header, deal]) + '{"action": {"ty')
    assert page.locator("#list .badge").all_text_contents() == ["passed", "not checked"]
    assert visit([header]).locator("#list .badge").all_text_contents() == ["not checked"]


def test_a_failure_that_is_found_after_its_games_last_move_is_shown_at_its_line(visit):
    verdict = CheckVerdict("replay", keeps_moves=True)
    for line, exchange in enumerate(queued(), 1):
        verdict.move(1, exchange, line)
    verdict.fail(Failure("view.secrets", "shown", file="log", line=3, game_number=1, cards=["3C"]))
    verdict.end_game(1, "log, game 1", "unfinished", "failed")
    verdict.conclude("log", "1 wrong", checked=9)
    page = visit(verdict)
    assert page.locator("#list .badge").all_text_contents() == ["failed"]
    assert page.text_content("#where").endswith("line 3")
    assert page.locator("#table .wrong").all_text_contents() == ["3♣"]


def in_view(page, selector):
    box = page.locator(selector).bounding_box()
    return 0 <= box["y"] < box["y"] + box["height"] <= page.viewport_size["height"]


@pytest.mark.parametrize("size", [(1280, 650), (1024, 600), PHONE])
def test_a_failing_report_opens_with_the_verdict_and_the_failure_in_view(visit, size):
    page = visit(on_a_port(*[wrong_queue(12, 4)] * 20, warning="long " * 500), size=size)
    assert all(in_view(page, part) for part in ("h1", "#rule", "#message"))


def test_a_link_to_a_move_opens_with_that_move_in_view(visit):
    verdict = on_a_port(wrong_queue(known=True), warning="long " * 900)
    assert not in_view(visit(verdict), "#say")
    page = visit(verdict, at="#game=1&move=17")
    assert all(in_view(page, part) for part in ("#say", "#message"))


@pytest.mark.parametrize("size", [(1280, 650), (1000, 900), PHONE])
def test_each_click_on_one_spot_is_a_step(visit, size):
    page = visit(sample(), size=size)
    for button, moves in ("#next", range(1, 12)), ("#previous", range(10, -1, -1)):
        page.evaluate("document.getElementById('next').scrollIntoView()")
        box = page.locator(button).bounding_box()
        for move in moves:
            page.mouse.click(box["x"] + 5, box["y"] + 5)
            assert page.input_value("#slider") == str(move)
            assert page.locator(button).bounding_box() == box


@pytest.mark.parametrize("key", ["PageDown", "End"])
def test_the_keys_that_scroll_leave_the_game_alone_while_the_verdict_is_read(visit, key):
    page = visit(on_a_port(wrong_queue()), at="#move=2")
    page.click("#next")
    page.click("h1")
    page.keyboard.press(key)
    expect(page.locator("h1")).not_to_be_in_viewport(timeout=PATIENCE)
    assert page.input_value("#slider") == "3"


def test_a_reload_straight_after_many_steps_keeps_the_move(visit):
    page = visit(on_games(long_game(300)))
    with page.expect_event("load"):
        page.evaluate("""() => {
            for (let steps = 0; steps < 250; steps++) document.getElementById("next").click();
            location.reload();
        }""")
    expect(page).to_have_url(re.compile("move=250$"), timeout=PATIENCE)
    assert page.input_value("#slider") == "250"


@pytest.mark.parametrize(
    ("taker", "told"),
    [
        (0, "Player 0 held TC TD TH TS and took the first spoon."),
        (1, "Player 1 took the first spoon, as player 0 held TC TD TH TS."),
    ],
)
def test_a_rounds_end_tells_the_hand_that_won_even_if_it_was_passed_on(visit, taker, told):
    start = [Rules(3, false_grab="any_hand"), deal_of("AC 2C TC 3D 4D TD 5H 6H TH 7S 8S TS")]
    game = [*answer_all([*start, Grab(taker), Draw(0), Pass(0, "TC"), Grab(2)])]
    page = visit(on_games(game))
    page.click("#next-round")
    assert page.text_content("#ending").endswith(told)


def test_words_in_backticks_are_shown_as_code(visit):
    failure = wrong_queue(hints=["Add `<b>` to it."])
    verdict = on_a_port(failure, Failure("grab.once", "no `id`"), warning="a `b`", error="c `d`")
    page = visit(verdict)
    assert "`" not in page.inner_text("body")
    assert page.locator("#hints code, #list code").all_text_contents() == ["<b>", "id"]


def test_on_a_phone_whatever_can_be_pressed_is_44_px_each_way(visit):
    page = visit(on_a_port(wrong_queue()), size=PHONE)
    targets = page.locator("button, select, #slider, label, #list a, summary").all()
    boxes = [target.bounding_box() for target in targets]
    assert len(boxes) > 12
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44


def test_a_game_of_20000_moves_opens(visit):
    records = records_of(long_game())
    page = visit(records)
    page.click("#last")
    assert f"move {len(records) - 1} of" in page.text_content("#where")
