"""Run a command in the project's own environment, setting that up first if need be.

python3 scripts/run.py analyzer chart duel
python3 scripts/run.py pytest
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

# Python 3.6 has to be able to read this file, and get this far.
if tuple(sys.version_info) < (3, 11):
    sys.exit(f"analyzer needs Python 3.11 or later, and {sys.executable} is {sys.version.split()[0]}.")

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = PROGRAMS / ("python.exe" if sys.platform == "win32" else "python")
INTERPRETER = f"{sys.version} {Path(sys.base_prefix).resolve()}"
#: It is there while packages may be half installed.
UNFINISHED = ENVIRONMENT / "unfinished"
PRODUCT, TOOLS = ROOT / "scripts" / "requirements.lock", ROOT / "scripts" / "tools.lock"
NEED_TOOLS = ("pytest", "ruff", "mypy", "lint-imports", "python", "ipython", "dask")


def recipe(lock: Path) -> str:
    wanted = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(f"{ROOT} {INTERPRETER}")
    return hashlib.sha256(wanted).hexdigest()


def stamp(lock: Path) -> Path:
    return ENVIRONMENT / f"{lock.stem}.sha256"


def is_installed(lock: Path) -> bool:
    return PYTHON.exists() and stamp(lock).exists() and stamp(lock).read_bytes() == recipe(lock).encode()


def can_be_kept() -> bool:
    """Whether the environment is whole, and was made in this place by this Python."""
    ask = "import pathlib, pip, sys; print(ascii(f'{sys.version} {pathlib.Path(sys.base_prefix).resolve()}'))"
    try:
        answer = subprocess.run([PYTHON, "-I", "-c", ask], capture_output=True).stdout
        settings = (ENVIRONMENT / "pyvenv.cfg").read_text("utf-8", "replace")
    except OSError:
        return False
    is_here = f" {ENVIRONMENT}\n" in settings
    return answer.strip() == ascii(INTERPRETER).encode() and is_here and not UNFINISHED.exists()


def make_environment() -> None:
    try:
        import ensurepip  # noqa: F401 (venv would fail for the lack of it only when half done)
        import venv
    except ImportError:
        package = "python{}.{}-venv".format(*sys.version_info)
        sys.exit(f"{sys.executable} lacks venv or ensurepip. On Debian or Ubuntu, install the package {package}.")
    if ENVIRONMENT.is_symlink() or ENVIRONMENT.is_file():
        ENVIRONMENT.unlink()
    elif ENVIRONMENT.exists():
        shutil.rmtree(ENVIRONMENT)
    ENVIRONMENT.mkdir()
    UNFINISHED.touch()
    venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")


def install(lock: Path) -> None:
    # Most modules are never imported, so Python is left to byte-compile those that are.
    options = ["--quiet", "--disable-pip-version-check", "--no-compile", "--no-deps", "--only-binary=numba,llvmlite"]
    project = [] if is_installed(PRODUCT) else ["-e", str(ROOT)]
    UNFINISHED.touch()
    status = subprocess.call([PYTHON, "-m", "pip", "install", *options, "-r", lock, *project], stdout=sys.stderr)
    if status >= 0:  # No signal cut it short.
        UNFINISHED.unlink()
    if status:
        sys.exit(
            "The packages could not be installed. Put right what pip reports above, and run this again. "
            "docs/architecture.md lists the platforms that have them."
        )
    for done in {PRODUCT, lock}:
        stamp(done).write_text(recipe(done))


def set_up(lock: Path) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As Ctrl-C does, it then stops pip too.
    with Path(__file__).open("rb") as turn:
        if sys.platform != "win32":  # Two first runs at once take turns.
            import fcntl

            with suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(turn, fcntl.LOCK_EX)
        if is_installed(lock):
            return
        what = "analyzer" if lock == PRODUCT else "analyzer and its test tools"
        print(f"Setting up {what} in {ENVIRONMENT.name}. This is done once.", file=sys.stderr)
        if not can_be_kept():
            make_environment()
        install(lock)


def run(command: list[str]) -> int:
    program = shutil.which(command[0], path=PROGRAMS)
    if program is None:
        sys.exit(f"There is no {command[0]!r} in {ENVIRONMENT.name}. Try analyzer, pytest, python, ruff or mypy.")
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Every start would otherwise compile its imports again.
    if sys.platform != "win32":
        os.execv(program, [program, *command[1:]])  # So that a signal reaches the command itself.
    return subprocess.call([program, *command[1:]])


def main(command: list[str]) -> int:
    if not command or command[0].startswith("-"):
        sys.exit(__doc__)
    lock = TOOLS if command[0] in NEED_TOOLS else PRODUCT
    try:
        if not is_installed(lock):
            set_up(lock)
        return run(command)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{ENVIRONMENT} could not be set up or used: {error}\nPut that right or delete it, and try again.")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
