"""Headless Chromium, from the PATH or from the CHROMIUM variable."""

import os
import shutil

from tests.support.commands import require

NAMES = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


def launch(playwright):
    path = require(next(filter(None, map(shutil.which, NAMES)), None), "Chromium is not installed")
    return playwright.chromium.launch(executable_path=path, args=QUIET)
