"""Standard output as Windows has it, with mocks."""

import errno
import io
import sys
from types import SimpleNamespace

import pytest
import rich.console

from analyzer.cli.main import run


class ClosedPipe(io.BytesIO):
    def write(self, content):
        if content:
            raise OSError(errno.EINVAL, "Invalid argument")
        return 0

    def writelines(self, lines):
        self.write(b"".join(lines))


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def pretend(monkeypatch, platform, output):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(output, "utf-8", write_through=True))
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    monkeypatch.setattr("analyzer.cli.terminal.sys", SimpleNamespace(platform=platform, stderr=sys.stderr))


@pytest.mark.parametrize("line", [["games"], ["--help"]])
@pytest.mark.parametrize(
    ("platform", "status", "said"),
    [("win32", 141, ""), ("linux", 2, "Error: The output cannot be written: Invalid argument.\n")],
)
def test_an_invalid_argument_is_a_closed_pipe_only_on_windows(monkeypatch, line, platform, status, said):
    pretend(monkeypatch, platform, ClosedPipe())
    assert (run(line), sys.stderr.getvalue()) == (status, said)


@pytest.mark.parametrize("reads_codes", [True, False])
def test_a_console_gets_colour_codes_only_if_it_reads_them(monkeypatch, reads_codes):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(rich.console, "WINDOWS", True)
    monkeypatch.setattr(rich.console, "get_windows_console_features", lambda: SimpleNamespace(vt=reads_codes))
    pretend(monkeypatch, "win32", console := Terminal())
    assert run(["chart", "duel", "--fast"]) == 0
    assert (b"21 Duel" in console.getvalue(), b"\x1b[" in console.getvalue()) == (True, reads_codes)
