"""A tab of each headless browser, for the tests of the page."""

import pytest
from playwright.sync_api import sync_playwright

from spoons_verify.reports.page import write_page
from spoons_verify.reports.verdict import CheckVerdict
from tests.support.browser import BROWSERS, launch
from tests.support.commands import in_process
from tests.support.logs import saved


@pytest.fixture(scope="module", params=BROWSERS)
def tab(request):
    with sync_playwright() as playwright:
        yield launch(playwright, request.param).new_page(offline=True)


@pytest.fixture
def visit(tab, tmp_path):
    """Opens the page of a verdict or of records. It may raise no error and fetch nothing."""
    trouble, pages = [], []
    watchers = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.url.startswith(tuple(pages)) or trouble.append(request),
    }

    def open_page(what, *flags, name="log.jsonl", command="replay", size=(1280, 650), at=""):
        target = tmp_path / f"{len(pages)}.html"
        if isinstance(what, CheckVerdict):
            with target.open("wb") as stream:
                write_page(what, stream)
        else:
            in_process(command, saved(tmp_path, what, name), *flags, "--html", target)
        assert target.exists()
        pages.append(target.as_uri())
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.goto(pages[-1] + at)
        return tab

    for event, watcher in watchers.items():
        tab.on(event, watcher)
    yield open_page
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert trouble == []
