"""How soon the page of a very long game is drawn."""

from playwright.sync_api import sync_playwright

from tests.benchmarks.measure import SPOONS, cost, last_release, seconds_for, within
from tests.support.browser import launch
from tests.support.logs import records_of, saved
from tests.support.verdicts import long_game


def page(folder):
    trace = saved(folder, records_of(long_game()))
    pages = {folder / "now.html": [SPOONS], folder / "then.html": last_release(folder)}
    for target, spoons in pages.items():
        cost(*spoons, "replay", trace, "--html", target, runs=1)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        rounds = [[opening(browser.new_page(), target) for target in pages] for _ in range(5)]
    now, then = map(min, zip(*rounds, strict=True))
    yield within(1.5, "Opening the page of a game of 20,000 moves", now, "the last release", then)


def opening(tab, target):
    return seconds_for(lambda: (tab.goto(target.as_uri()), tab.wait_for_selector(".seat")))
