"""Start the Chromium that is installed on this machine."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]


@contextmanager
def chromium():
    found = [os.environ.get("NABLABOOK_CHROMIUM"), *map(shutil.which, BROWSERS)]
    if not any(found):
        raise FileNotFoundError("install Chromium, or set NABLABOOK_CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(filter(None, found)))
