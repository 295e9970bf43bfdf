"""Headless Chromium or Firefox, from the PATH or from the variables CHROMIUM and FIREFOX."""

import os
import shutil

from tests.support.commands import require

BROWSERS = {
    "chromium": (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"),
    "firefox": (os.environ.get("FIREFOX", "firefox-esr"), "firefox"),
}
QUIET_CHROMIUM = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def launch(playwright, name="chromium"):
    found = next(filter(None, map(shutil.which, BROWSERS[name])), None)
    path = require(found, f"{name.title()} is not installed")
    if name == "chromium":
        return playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
    # This channel drives an ordinary Firefox, by WebDriver BiDi.
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, firefox_user_prefs=QUIET_FIREFOX
    )
