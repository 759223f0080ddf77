from functools import cache

import pytest
from playwright.sync_api import sync_playwright

import analyzer
from tests.output.pages import CHROMIUM


@pytest.fixture(scope="package")
def chart_of(tmp_path_factory):
    """The page of a game's chart, written once."""

    @cache
    def write(name, **options):
        path = tmp_path_factory.mktemp("page") / "chart.html"
        analyzer.save(analyzer.chart(analyzer.game(name), **options), path)
        return path

    return write


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    context, problems = browser.new_context(offline=True, has_touch=True), []
    context.set_default_timeout(20_000)
    # The same hands in every run.
    context.add_init_script("let seed = 0; Math.random = () => (seed = (seed + 0.618) % 1);")

    def open_page(path, width=1280, height=740, address=""):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    context.close()
    assert problems == []
