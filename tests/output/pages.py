"""Reading a page in a real browser."""

import json
import re
import shutil

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
IN_A_BROWSER = [
    pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on the PATH"),
    pytest.mark.xdist_group("browser"),
    pytest.mark.thorough,
]
PHONE = 390
#: Each thing on show that is off the screen, cut off by its box, or too small to read.
UNREADABLE = """() => {
  const width = document.documentElement.clientWidth, found = [];
  for (const each of document.body.querySelectorAll("*")) {
    if (!each.checkVisibility() || each.closest("select")) continue;
    const box = each.getBoundingClientRect(), name = `${each.tagName} ${each.textContent.slice(0, 40)}`;
    const hasText = [...each.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (box.right > width + 1 || box.left < -1) found.push(`off the screen: ${name}`);
    else if (each.clientWidth && each.scrollWidth > each.clientWidth + 1) found.push(`cut off: ${name}`);
    else if (hasText && parseFloat(getComputedStyle(each).fontSize) < 9) found.push(`too small: ${name}`);
  }
  return found;
}"""
#: Each control on show, but for a chart's cells, that is less than 44 pixels either way.
SMALL_CONTROLS = """() => [...document.querySelectorAll("button:not([data-hands]), select")]
  .filter((each) => each.checkVisibility() && Math.min(each.offsetWidth, each.offsetHeight) < 44)
  .map((each) => each.textContent)"""


def stored_data(path):
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1])


def data_of(path):
    """A chart's data, with its hands in one list."""
    data = stored_data(path)
    return data | {"hands": [hand for group in data["hands"] for hand in group]}


def shown_values(page):
    return {
        name.removesuffix(" (best)"): value
        for name, value in map(str.splitlines, page.locator("#bars button").all_inner_texts())
    }


def shown_cards(page):
    seats = page.locator("#cards > span").all()
    return {seat.inner_text().split()[0]: seat.locator("b").all_inner_texts() for seat in seats}
