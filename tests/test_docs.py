"""The examples in the README and the manual give what they show."""

import doctest
import re
import shutil

import pytest

import analyzer
from analyzer.support import limits
from tests.conftest import EXAMPLES, ROOT, example

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SLOW_PAGES = ("charts", "counts", "layouts", "report", "rounds", "verifying")


def examples(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}", marks=[pytest.mark.thorough] if page.stem in SLOW_PAGES else [])
        for page in PAGES
        for number, text in enumerate(re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    ]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    """It holds the example games, and each file that a page shows under its name."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    for page in PAGES:
        for text, name in re.findall(r"```(?:toml|csv|text)\n(# (\S+)\n.*?)```", page.read_text("utf-8"), re.DOTALL):
            (tmp_path / name).write_text(text, "utf-8")


@pytest.mark.parametrize("text", examples("console"))
def test_commands(command, text, tmp_path):
    if "rounds.jsonl" in text:
        example("gymnasium_log").write_log(tmp_path / "rounds.jsonl", 50_000)
    for session in text.split("$ analyzer ")[1:]:
        line, _, shown = session.partition("\n")
        _, out, err = command(line)
        assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS), out + err
        assert "Error" not in err


@pytest.mark.parametrize("text", examples("python"))
def test_python(text):
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(
        doctest.DocTestParser().get_doctest(text, {}, "", "", 0)
    )
    assert (results.failed, results.attempted > 0) == (0, True)


def test_the_open_points_are_worth_what_the_manual_says():
    rows = re.findall(r"^\| `(\w+)` \|.*`(\w+)=(\w+)` \| (\S+)% \|$", (ROOT / "docs/games.md").read_text(), re.M)
    assert len(rows) == 8
    for name, rule, value, edge in rows:
        assert f"{-100 * analyzer.solve(analyzer.game(name, **{rule: value}), exact=False).ev:.4f}" == edge


def test_every_limit_is_stated():
    rows = re.findall(r"\| ([\d,]+) \| `(\w+)` \|", (ROOT / "docs/limits.md").read_text())
    stated = {name: int(most.replace(",", "")) for most, name in rows}
    assert stated == {name: most for name, most in vars(limits).items() if name.startswith("MOST")}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "tables" / "README.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
