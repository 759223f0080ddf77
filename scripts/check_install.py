"""Install the package in a clean environment outside the checkout, and run every command and format there."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
#: Each command, and something that it must print or write.
COMMANDS = {
    "--version": "analyzer",
    "games": "pontoon-prague",
    "solve baccarat-ez": "1.0183%",
    "solve war.py": "2.8771%",
    "hand duel --player T --community 5,6": "-9413/47586",
    "solve jacks-or-better": "99.5439%",
    "hand three-card-poker --player Qs,6h,4d": "-9151/9212",
    "chart duel -o chart.csv": "TH",
    "chart gymnasium -o chart.html": "addEventListener",
    "chart gymnasium --vary decks=1,2 -o picker.html": "startPicker",
    "chart duel -o chart.png": "PNG",
    "chart duel -o chart.xlsx": "xl/workbook.xml",
    "grade duel chart.xlsx": "No cell",
    "report duel -o report.pdf": "%PDF",
    "simulate duel --rounds 2000 -o log.csv": "community",
    "verify duel log.csv --save-layout layout.toml": "Verdict: consistent",
    "vectors baccarat": "Banker wins",
    "explain duel --bet 2up -o tree.graphml": "-3148/48205",
    "formula duel --bet 2up": "-4/169",
    "session duel --rounds 100 -o session.svg": "<svg",
    "dealer blackjack --dealer 6 -o dealer.html": "blackjack",
    "count baccarat --bet banker --tags hi-lo": "True count",
    "removal baccarat --bet banker": "Banker",
    "sweep duel --vary decks=1,2 --jobs 2 --format csv": "-6265379/229033350",
}


def pip(python: str | Path, *arguments: str | Path) -> None:
    subprocess.run([python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)


def lowest_versions() -> list[str]:
    """Each dependency, pinned at its lower bound."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return [each.partition(",")[0].replace(">=", "==") for each in project["dependencies"]]


def install(folder: Path, python: str, source: str | None, lowest: bool) -> Path:
    """The folder of the new environment's programs."""
    if source is None:
        pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    subprocess.run([python, "-m", "venv", folder / "environment"], check=True)
    programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    versions = lowest_versions() if lowest else ["--constraint", str(ROOT / "scripts" / "requirements.lock")]
    pip(programs / "python", "install", "--no-compile", *versions, source or next(folder.glob("*.whl")))
    return programs


def failures(programs: Path, folder: Path) -> int:
    shutil.copy(ROOT / "docs" / "examples" / "war.py", folder)
    environment = {
        **os.environ,
        "PYTHONPATH": "",
        "PYTHONDONTWRITEBYTECODE": "",
        "ANALYZER_CACHE": str(folder / "cache"),
    }
    count = 0
    for line, expected in COMMANDS.items():
        arguments = shlex.split(line)
        run = subprocess.run([programs / "analyzer", *arguments], cwd=folder, env=environment, capture_output=True)
        output = (folder / arguments[-1]).read_bytes() if "-o" in arguments and not run.returncode else run.stdout
        failed = bool(run.returncode) or expected.encode() not in output
        print(f"{'FAILED' if failed else 'ok':6}  analyzer {line}", run.stderr.decode(errors="replace") * failed)
        count += failed
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="the interpreter to install for")
    parser.add_argument("--source", help="what to give pip, such as a git URL, instead of a wheel built now")
    parser.add_argument("--lowest", action="store_true", help="take the lower bounds, instead of the locked versions")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        programs = install(Path(name), arguments.python, arguments.source, arguments.lowest)
        sys.exit(failures(programs, Path(name)) > 0)


if __name__ == "__main__":
    main()
