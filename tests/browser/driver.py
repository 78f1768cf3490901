"""A visitor's browser tab, with the waits that a Streamlit page needs."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import TimeoutError as PlaywrightTimeout

PATIENCE_MS = 60_000

# Nothing runs, nothing is left from the last run and every chart is drawn, and that has been so for a moment.
_SETTLED = """() => {
    const busy = !document.querySelector('[data-testid=stApp][data-test-script-state=notRunning] h1')
        || document.querySelector('[data-stale=true], [data-testid=stSkeleton], [class^=bqr-][aria-busy]')
        || document.querySelector('[data-testid=stProgress]')
        || [...document.querySelectorAll('[class*=st-key-chart-], .st-key-player')].some(
            element => !element.querySelector('.bqr-chart'));
    if (busy || !window.quietSince) window.quietSince = performance.now();
    return !busy && performance.now() - window.quietSince > 400;
}"""

# Plotly's own decoded copy of the traces, since arrays travel as base64.
_CHART = """element => {
    const list = values => values && Array.from(values);
    const data = element._fullData.map(t => ({name: t.name, type: t.type, x: list(t.x), y: list(t.y)}));
    return {data, layout: JSON.parse(JSON.stringify(element.layout)), title: element.ariaLabel};
}"""

_SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("[data-testid=stApp] *")]
    .filter(one => one.checkVisibility() && [...one.childNodes].some(node => node.nodeType == 3 && node.data.trim()))
    .map(one => parseFloat(getComputedStyle(one).fontSize)))"""


class App:
    def __init__(self, page, url):
        self.page, self.url, self.faults = page, url, []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.faults.append(f"script error: {error}"))
        page.on("request", self._check_host)
        page.on("websocket", self._check_host)
        page.on("console", self._check_policy)

    def _check_host(self, request):
        address = urlsplit(request.url)
        if address.scheme not in ("blob", "data") and address.netloc != urlsplit(self.url).netloc:
            self.faults.append(f"another host: {request.url}")

    def _check_policy(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(f"another host: {message.text}")

    def open(self, path=""):
        self.page.goto(self.url + path)
        return self.settle()

    def go(self, title):
        """Click a page in the menu."""
        link = self.page.get_by_test_id("stSidebar").get_by_role("link", name=re.compile(f"{title}$"))
        path = link.get_attribute("href").split("?")[0].strip("./")
        link.click()
        self.page.wait_for_url(lambda url: urlsplit(url).path == urlsplit(self.url + path).path)
        return self.settle()

    def choose(self, label, option, until=None, exact=True):
        """Pick from the list with this label, or from this box, and wait for the text ``until``."""
        box = self.page.get_by_role("combobox", name=label) if isinstance(label, str) else label
        entry = self.page.get_by_role("option", name=option, exact=exact)
        self.settle()
        # A list closes whenever anything scrolls, as opening it may. A person would open it again.
        for patience in (3_000, 10_000, PATIENCE_MS):
            box.click()
            box.fill("")
            box.fill(option)
            with suppress(PlaywrightTimeout):
                entry.click(timeout=patience)
                break
        else:
            raise AssertionError(f"{label} does not offer {option}")
        if until:
            self.page.get_by_text(until).first.wait_for()
        if self.settle().page.get_by_role("listbox").count():  # a list of several choices stays open
            self.page.keyboard.press("Escape")
            self.settle()
        return self

    def settle(self):
        """Wait until the page has nothing more to do, and check that it did not fail."""
        self.page.evaluate("window.quietSince = 0")
        self.page.wait_for_function(_SETTLED, polling=50)
        assert "Something went wrong" not in self.text
        assert not self.page.get_by_test_id("stException").count()
        return self

    def chart(self, name):
        """{"data": [{name, type, x, y}], "layout", "title"} of the chart drawn under this name."""
        return self.page.locator(f'.js-plotly-plot[data-chart="{name}"]').evaluate(_CHART)

    @property
    def charts(self):
        return self.page.locator(".js-plotly-plot").evaluate_all("all => all.map(one => one.dataset.chart)")

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    @property
    def smallest_text(self):
        """In pixels."""
        return self.page.evaluate(_SMALLEST_TEXT)

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))
