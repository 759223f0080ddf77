"""The chart's page in Firefox. A script that is added to the page plays a hand, and prints what it then sees."""

import json
import shutil
import subprocess

import pytest

from tests.conftest import ROOT
from tests.output.pages import SMALL_CONTROLS, UNREADABLE

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [pytest.mark.skipif(FIREFOX is None, reason="needs Firefox on the PATH"), pytest.mark.thorough]
PLAY = f"""<script>
const faults = () => [...({UNREADABLE})(), ...({SMALL_CONTROLS})()];
const inChart = faults();
byId("practise").click();
byId("question").firstChild.click();
byId("draw")?.click();
const seen = {{ width: innerWidth, faults: [...inChart, ...faults()], score: byId("score").innerText }};
dump(`seen ${{JSON.stringify(seen)}}\\n`);
</script>"""


PICK = """<script>
const select = document.querySelector("[name=decks]");
select.value = "1";
select.dispatchEvent(new Event("change"));
const picked = [location.hash, document.querySelector("h1").innerText, !!document.querySelector(".changed")];
dump(`picked ${JSON.stringify(picked)}\\n`);
</script>"""


def printed(html, folder):
    """By its first word: each line that the page's scripts print on a phone."""
    (page := folder / "page.html").write_text(html, "utf-8")
    (folder / "user.js").write_text('user_pref("browser.dom.window.dump.enabled", true);')
    options = ["--profile", folder, "--window-size", "360,600", "--screenshot", folder / "page.png"]
    run = subprocess.run([FIREFOX, "--headless", *options, page.as_uri()], capture_output=True, check=True, timeout=120)
    return dict(line.partition(" ")[::2] for line in run.stdout.decode().splitlines())


@pytest.mark.parametrize("name", ["duel", "jacks-or-better"])
def test_a_hand_is_played_on_a_phone(chart_of, tmp_path, name):
    seen = json.loads(printed(chart_of(name).read_text("utf-8") + PLAY, tmp_path)["seen"])
    assert (seen["width"], seen["faults"]) == (360, [])
    assert " of 1 right" in seen["score"]


def test_a_table_is_picked_and_practised_on_a_phone(tmp_path):
    lines = printed((ROOT / "tables/blackjack.html").read_text("utf-8") + PICK + PLAY, tmp_path)
    (address, *picked), seen = json.loads(lines["picked"]), json.loads(lines["seen"])
    assert (address.partition("&")[0], picked) == ("#decks=1", ["Blackjack, 1 deck", True])
    assert (seen["faults"], " of 1 right" in seen["score"]) == ([], True)
