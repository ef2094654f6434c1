"""The whole book in headless Chromium."""

import functools
import http.server
import shutil
import threading
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")
playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
DESKTOP, PHONE = 1400, 390


@pytest.fixture(scope="module")
def html(root, command, tmp_path_factory):
    out = tmp_path_factory.mktemp("book")
    if (cache := root / "_build/.mra/cache").exists():  # reused only where it is up to date
        shutil.copytree(cache, out / ".mra/cache")
    command("build", "--out", out)
    return out / "html"


@pytest.fixture(scope="module")
def addresses(html):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=html)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"server": f"http://127.0.0.1:{server.server_port}/", "file": html.as_uri() + "/"}
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(params=[("file", DESKTOP), ("server", PHONE)], ids=["file-desktop", "server-phone"])
def visit(request, browser, addresses):
    """Opens a page. Any error, or any request that leaves the book, fails the test."""
    base, faults = addresses[request.param[0]], []
    page = browser.new_page(viewport={"width": request.param[1], "height": 850})
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.on("request", lambda sent: sent.url.startswith(base) or faults.append(sent.url))
    page.route(lambda url: not url.startswith(base), lambda route: route.abort())

    def go(path):
        page.goto(base + path)
        return page

    yield go
    page.close()
    assert not faults


def pages(html):
    return sorted(path for part in ["book", "notebooks"] for path in (html / part).rglob("*.html"))


class Links(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.targets, self.images = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids.add(attributes.get("id"))
        self.targets += [attributes[key] for key in ["href", "src"] if attributes.get(key)]
        if tag == "img":
            self.images.append(attributes)


def test_links_lead_somewhere_and_pages_are_light(html, root):
    parsed = {
        path.resolve(): Links(path) for path in html.rglob("*.html") if "_static" not in path.parts
    }
    for path in map(type(html).resolve, pages(html)):
        for link in map(urlsplit, parsed[path].targets):
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                assert target.exists(), (path, link)
                assert not link.fragment or unquote(link.fragment) in parsed[target].ids, (
                    path,
                    link,
                )
        assert all(len(image["alt"]) > 20 for image in parsed[path].images), path
        own = [path, *(path.parent / image["src"] for image in parsed[path].images)]
        own += (html / "_static/sliders").glob(f"{path.stem}-*")
        assert sum(file.stat().st_size for file in own) < 3_000_000, path
        assert str(root) not in path.read_text("utf-8")


def test_every_page_renders(html, visit):
    for path in pages(html):
        page = visit(path.relative_to(html).as_posix())
        if formulas := page.locator("article .math").count():
            playwright.expect(page.locator("article .math mjx-container > svg")).to_have_count(
                formulas
            )
            assert page.locator("[data-mjx-error]").count() == 0, path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"), path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path


def test_search_finds_a_chapter(visit):
    page = visit("search.html?q=kurtosis")
    playwright.expect(page.locator("#search-results a[href*=heavy_tails]").first).to_be_visible()


def test_the_menu_opens(visit):
    page = visit("book/index.html")
    link = page.locator("nav.bd-links a[href*=heavy_tails]")
    if page.viewport_size["width"] == PHONE:
        playwright.expect(link).not_to_be_in_viewport()
        page.locator("button.primary-toggle:visible").first.click()
    link.click()
    assert "heavy tails" in page.locator("article h1").inner_text()


@pytest.mark.parametrize("chapter", ["perturbation_strength", "auc", "motif_learning"])
def test_a_slider_changes_its_figure_by_keyboard(visit, chapter):
    page = visit(f"notebooks/{chapter}.html")
    slider = page.locator(".slider").first
    image = slider.locator("img")
    for control in slider.locator("input").all():
        before = image.screenshot(), slider.locator("p").inner_text()
        control.press("End")
        image.evaluate("image => image.decode()")
        assert image.screenshot() != before[0] and slider.locator("p").inner_text() != before[1]
