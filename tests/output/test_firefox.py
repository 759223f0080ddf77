"""The chart's page in Firefox. A script that is added to the page plays a hand, and prints what it then sees."""

import json
import shutil
import subprocess

import pytest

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


@pytest.mark.parametrize("name", ["duel", "jacks-or-better"])
def test_a_hand_is_played_on_a_phone(chart_of, tmp_path, name):
    (page := tmp_path / "page.html").write_text(chart_of(name).read_text("utf-8") + PLAY, "utf-8")
    (tmp_path / "user.js").write_text('user_pref("browser.dom.window.dump.enabled", true);')
    options = ["--profile", tmp_path, "--window-size", "360,600", "--screenshot", tmp_path / "page.png"]
    run = subprocess.run([FIREFOX, "--headless", *options, page.as_uri()], capture_output=True, check=True, timeout=120)
    seen = json.loads(run.stdout.partition(b"seen ")[2].splitlines()[0])
    assert (seen["width"], seen["faults"]) == (360, [])
    assert " of 1 right" in seen["score"]
