"""Run a command in the project's own environment, setting that up first if need be.

python3 scripts/run.py analyzer chart duel
python3 scripts/run.py pytest
"""

import compileall
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LOCK = ROOT / "scripts" / "requirements.lock"


def set_up() -> None:
    recipe = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + f"{ROOT} {sys.version}".encode()
    digest, stamp = hashlib.sha256(recipe).hexdigest(), ENVIRONMENT / "recipe.sha256"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Setting up {ENVIRONMENT.name}. This takes about a minute, once.", file=sys.stderr)
    if Path(sys.prefix) != ENVIRONMENT:
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    install = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*install, "-r", str(LOCK), "-e", str(ROOT)], stdout=sys.stderr):
        sys.exit("The packages could not be installed. Put right what pip reports above, and run this again.")
    compileall.compile_dir(ROOT / "analyzer", quiet=1)  # As pip does, unless an install is editable.
    stamp.write_text(digest)


def main(command: list[str]) -> int:
    if tuple(sys.version_info) < (3, 11):
        sys.exit("analyzer needs Python 3.11 or later.")
    if not command:
        sys.exit(__doc__)
    set_up()
    path = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    try:
        return subprocess.call([str(PROGRAMS / command[0]), *command[1:]], env={**os.environ, "PATH": path})
    except FileNotFoundError:
        sys.exit(f"There is no {command[0]!r} in {ENVIRONMENT.name}. Try analyzer, pytest, python, ruff or mypy.")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
