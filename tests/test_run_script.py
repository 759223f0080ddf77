"""scripts/run.py, in a checkout of its own, with a pip that installs nothing but two small programs."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.conftest import ROOT, wait_for

PIP = """
import os, pathlib, sys, time
lock = pathlib.Path(sys.argv[sys.argv.index("-r") + 1])
with open(os.environ["INSTALLS"], "a") as installs:
    print(lock.name, file=installs)
if os.environ.get("PIP_DOES") == "fail":
    sys.exit("No network.")
if os.environ.get("PIP_DOES") == "hang":
    time.sleep(200)
for name in lock.read_text().split():
    program = pathlib.Path(sys.executable).with_name(name)
    program.write_text(f"#!{sys.executable}\\nimport sys; print(sys.prefix); sys.exit(len(sys.argv) - 1)")
    program.chmod(0o755)
"""
# The script, but that a new environment is given the pip above.
SCRIPT = f"""
import pathlib, runpy, sys, venv
def add_pip(builder, context):
    packages, = pathlib.Path(context.env_dir).glob("lib/*/site-packages")
    (packages / "pip").mkdir()
    (packages / "pip/__main__.py").write_text({PIP!r})
venv.EnvBuilder._setup_pip = add_pip
runpy.run_path("scripts/run.py", run_name="__main__")
"""


class Checkout:
    def __init__(self, folder):
        self.root, self.log = folder / "checkout", folder / "installs"
        (self.root / "scripts").mkdir(parents=True)
        shutil.copy(ROOT / "scripts/run.py", self.root / "scripts")
        (self.root / "scripts/requirements.lock").write_text("analyzer")
        (self.root / "scripts/tools.lock").write_text("analyzer pytest")
        (self.root / "pyproject.toml").touch()
        self.log.touch()

    @property
    def environment(self):
        return self.root / ".venv"

    @property
    def installs(self):
        return self.log.read_text().split()

    def start(self, *command, first="", pip=""):
        settings = {**os.environ, "INSTALLS": str(self.log), "PIP_DOES": pip}
        return subprocess.Popen(
            [sys.executable, "-c", first + SCRIPT, *command], cwd=self.root, env=settings, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )  # fmt: skip

    def works(self, name="analyzer"):
        process = self.start(name)
        return (process.communicate()[0], process.returncode) == (f"{self.environment}\n", 0)

    def refusal(self, *command, **how):
        process = self.start(*command, **how)
        out, err = process.communicate()
        assert (process.returncode, out, "Traceback" in err) == (1, "", False)
        return err


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path.resolve())


@pytest.mark.thorough
def test_the_tools_are_installed_only_when_one_is_asked_for(checkout):
    assert [checkout.works(), checkout.works()] == [True, True]
    assert "There is no 'analyser'" in checkout.refusal("analyser")
    assert checkout.installs == ["requirements.lock"]
    assert [checkout.works("pytest"), checkout.works(), checkout.works("pytest")] == [True] * 3
    assert checkout.installs == ["requirements.lock", "tools.lock"]


def test_the_tools_bring_the_product_and_a_command_keeps_its_status(checkout):
    process = checkout.start("pytest", "one", "two", "three")
    process.communicate()
    assert (process.returncode, checkout.works(), checkout.installs) == (3, True, ["tools.lock"])


def test_a_new_lock_is_installed_into_the_same_environment(checkout):
    assert checkout.works()
    (checkout.environment / "mine").touch()
    (checkout.root / "scripts/requirements.lock").write_text("analyzer other")
    assert checkout.works("other")
    assert (checkout.environment / "mine").exists()


def move(checkout):
    checkout.root = checkout.root.rename(checkout.root.with_name("moved"))


def copy(checkout):
    checkout.root = shutil.copytree(checkout.root, checkout.root.with_name("copied"), symlinks=True)


def lose_python(checkout):
    (python := checkout.environment / "bin/python").unlink()
    python.symlink_to(checkout.root / "gone")


def change_python(checkout):
    """As it stands after a run by another Python."""
    (python := checkout.environment / "bin/python").unlink()
    python.write_text("#!/bin/sh\necho 3.10.0")
    python.chmod(0o755)
    (checkout.environment / "requirements.sha256").write_text("that of another Python")


def lose_pip(checkout):
    shutil.rmtree(next(checkout.environment.glob("lib/*/site-packages/pip")))
    (checkout.environment / "requirements.sha256").unlink()


@pytest.mark.one_quick_case
@pytest.mark.parametrize("spoil", [move, copy, lose_python, change_python, lose_pip])
def test_an_environment_that_will_not_do_is_made_again(checkout, spoil):
    assert checkout.works()
    (checkout.environment / "stale").touch()
    spoil(checkout)
    assert checkout.works()
    assert not (checkout.environment / "stale").exists()


def test_another_python_does_not_take_the_environment_for_its_own(checkout):
    checkout.start("analyzer", first="import sys; sys.version = 'another'").communicate()
    assert checkout.works()
    assert len(checkout.installs) == 2


def test_what_a_link_leads_to_is_not_deleted(checkout, tmp_path):
    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "file").touch()
    checkout.environment.symlink_to(theirs)
    assert checkout.works()
    assert [path.name for path in theirs.iterdir()] == ["file"]


@pytest.mark.one_quick_case
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_install_is_started_afresh(checkout, number):
    process = checkout.start("analyzer", pip="hang")
    wait_for(lambda: checkout.installs)
    process.send_signal(number)
    assert ("Traceback" in process.communicate(timeout=100)[1], process.returncode) == (False, 130)
    (checkout.environment / "half").touch()
    assert checkout.works()
    assert not (checkout.environment / "half").exists()


def test_a_failure_to_install_the_tools_leaves_the_product(checkout):
    assert checkout.works()
    for _ in range(2):
        assert "No network.\nThe packages could not be installed" in checkout.refusal("pytest", pip="fail")
    assert checkout.works()
    assert checkout.installs.count("requirements.lock") == 1


def test_two_first_runs_at_once_install_once(checkout):
    runs = [checkout.start("analyzer") for _ in range(2)]
    assert [run.communicate()[0] for run in runs] == [f"{checkout.environment}\n"] * 2
    assert checkout.installs == ["requirements.lock"]


@pytest.mark.parametrize(
    ("first", "advice"),
    [
        ("import sys, venv; sys.version_info = (3, 10, 0)", "needs Python 3.11 or later"),
        ("import sys; sys.modules['ensurepip'] = None", "-venv"),
    ],
)
def test_a_python_that_will_not_do_is_refused(checkout, first, advice):
    assert advice in checkout.refusal("analyzer", first=first)
    assert not checkout.environment.exists()
