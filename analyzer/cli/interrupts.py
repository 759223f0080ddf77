"""Stopping cleanly on Ctrl-C, when asked to terminate, or when the terminal closes."""

import signal
import sys
import threading
from typing import Any

#: Windows has no SIGHUP.
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
#: The signals that have come. A library may turn the interruption into an error of its own, but this still tells.
received: list[int] = []


class Interrupted(BaseException):
    """It is no KeyboardInterrupt, for which click would print a line of its own."""


def listen() -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    sys.unraisablehook = _try_again


def stop_listening() -> None:
    """The work is over, and what is left is tidying up."""
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _interrupt(number: int, _: object) -> None:
    received.append(number)
    raise Interrupted


def _try_again(unraisable: Any) -> None:
    """An exception cannot leave a finaliser, or a callback from C."""
    if isinstance(unraisable.exc_value, Interrupted):
        threading.Timer(0.02, signal.raise_signal, received[:1]).start()
    elif not received:
        sys.__unraisablehook__(unraisable)
