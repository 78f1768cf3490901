"""One server and one Chromium for each test process; a fresh visitor for each test."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import CHROMIUM_FLAGS, find_chromium, serve
from tests.browser.driver import PATIENCE_MS, App

# To a browser, plain HTTP from this name is like a server on a school's network: not a secure context.
_NAME_FOR_LOOPBACK = "--host-resolver-rules=MAP classroom.test 127.0.0.1"


def pytest_itemcollected(item):
    item.add_marker("browser")


def unavailable(reason):
    if os.environ.get("CI", "").lower() in ("1", "true"):
        pytest.fail(f"CI may not skip this. {reason}", pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = find_chromium(playwright.chromium.executable_path)
        if not chromium:
            unavailable("Chromium is missing: run `playwright install chromium`, or set BQR_CHROMIUM to its path")
        yield playwright.chromium.launch(executable_path=chromium, args=[*CHROMIUM_FLAGS, _NAME_FOR_LOOPBACK])


@pytest.fixture(scope="package")
def server(browser):
    with serve() as running:
        yield running


@pytest.fixture
def new_visitor(browser, request):
    """Opens a browser with cookies of its own. Takes another server's address, and Playwright's context options."""
    apps = []

    def arrive(url=None, **options):
        # With reduced motion, the player shows its last snapshot at once.
        usual = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"}
        context = browser.new_context(**usual | options)
        apps.append(App(context.new_page(), url or request.getfixturevalue("server").url))
        return apps[-1]

    yield arrive
    for app in apps:
        app.page.context.close()
    assert not [fault for app in apps for fault in app.faults]


@pytest.fixture
def app(new_visitor):
    return new_visitor()
