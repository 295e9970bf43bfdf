"""How soon the page of a very long game is drawn."""

from playwright.sync_api import sync_playwright

from tests.benchmarks.measure import SPOONS, Row, cost, seconds_for
from tests.support.browser import launch
from tests.support.logs import records_of, saved
from tests.support.verdicts import long_game


def page(folder):
    target = folder / "page.html"
    cost(SPOONS, "replay", saved(folder, records_of(long_game())), "--html", target, runs=1)
    with sync_playwright() as playwright:
        tab = launch(playwright).new_page()
        seconds = seconds_for(lambda: (tab.goto(target.as_uri()), tab.wait_for_selector(".seat")))
    measured = f"{seconds:.2f} s; {target.stat().st_size / 1e6:.1f} MB"
    yield Row("Opening the page of a game of 20,000 moves", measured, "1 s", seconds <= 1)
