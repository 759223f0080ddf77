"""The decorators of the library's public functions and results."""

import inspect
import os
from collections.abc import Callable, Hashable, Mapping
from contextlib import ExitStack
from functools import cached_property, wraps
from typing import ParamSpec, TypeVar

from analyzer.support.errors import CallError, OutOfMemoryError, argument
from analyzer.support.files.writing import Input, about_to_write, note_inputs, noting_inputs
from analyzer.support.progress import listening

P = ParamSpec("P")
T = TypeVar("T")

#: The attribute in which a result keeps the files that it came from.
_INPUTS = "_inputs"
#: The parameters that name a file to write.
_WRITTEN = ("path", "journal", "save_layout")
#: A test of an argument, and what to ask for if it fails.
_Check = tuple[Callable[[object], bool], str]
_PATH: _Check = (lambda value: isinstance(value, str | os.PathLike), "a file's path")
_TEXT: _Check = (lambda value: isinstance(value, str), "its name, as text")
_FLAG: _Check = (lambda value: isinstance(value, Hashable) and value in (True, False, None), "True or False")
#: By a parameter's name, in whichever function has it. Other parameters are checked where they are read.
_CHECKS: Mapping[str, _Check] = {
    **dict.fromkeys(_WRITTEN, _PATH),
    **dict.fromkeys(("format", "shuffle"), _TEXT),
    **dict.fromkeys(("exact", "restart", "must_cover", "diagnose"), _FLAG),
    "play": (callable, "a function"),
    "progress": (lambda value: callable(value) or value is False, "a function of (done, total)"),
    "columns": (lambda value: isinstance(value, Mapping), 'a dict, like {"net": "profit"}'),
}
#: Keywords that people carry over from the command line.
_INSTEAD = {
    "decks": "Give the decks as shoe=Shoe.decks(n).",
    "seen": "Give the cards seen as shoe=Shoe.decks(n).without(cards).",
    "fast": "Give exact=False.",
    "table": 'Give it to the game: analyzer.game(name, table="6D H17 DAS LS").',
    **dict.fromkeys(("rule", "rules"), "Give rules to analyzer.game(name, **rules)."),
}


def public(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function fit for users to call.

    A wrong call becomes a CallError, and a lack of memory an OutOfMemoryError. Paths to write are checked before the
    work. `progress` is told how the work goes. The result remembers which files it was read from.
    """
    signature, guarded = inspect.signature(function), _within_memory(function)

    @wraps(function)
    def checked(*arguments: P.args, **named: P.kwargs) -> T:
        __tracebackhide__ = True
        try:
            given = signature.bind(*arguments, **named).arguments
        except TypeError as error:
            hints = (_INSTEAD[name] for name in named if name in _INSTEAD and name not in signature.parameters)
            way_out = next(hints, f"Call it as {_usage(function.__name__, signature)}.")
            raise CallError(f"{function.__name__}(): {error}. {way_out}") from None
        for name, value in given.items():
            if name in _CHECKS and not (value is None and signature.parameters[name].default is None):
                is_right, wanted = _CHECKS[name]
                if not is_right(value):
                    raise CallError(f"{function.__name__}({name}=...) cannot be {value!r:.60}. Give {wanted}.")
        with ExitStack() as during:
            if given.get("progress"):
                during.enter_context(listening(given["progress"]))
            for name in given.keys() & _WRITTEN:
                during.enter_context(about_to_write(given[name], argument(name), is_layout=name == "save_layout"))
            inputs = during.enter_context(noting_inputs())
            note_inputs({each for value in given.values() for each in getattr(value, "__dict__", {}).get(_INPUTS, ())})
            result = guarded(*arguments, **named)
        _remember(result, inputs)
        return result

    return checked


def _remember(result: object, inputs: set[Input]) -> None:
    """Keep on a result the files that it came from, so that `save` never writes over one of them."""
    if inputs and hasattr(result, "__dict__"):
        vars(result)[_INPUTS] = frozenset(inputs)


def public_result(kind: type[T]) -> type[T]:
    """Decorates a result's class, so that a lack of memory in a lazy figure is an OutOfMemoryError too."""
    for member in vars(kind).values():
        if isinstance(member, cached_property):
            member.func = _within_memory(member.func)
    return kind


def _within_memory(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def guarded(*arguments: P.args, **named: P.kwargs) -> T:
        __tracebackhide__ = True
        try:
            return function(*arguments, **named)
        except MemoryError:
            pass  # Raising in here would keep the failed work, and its memory, alive in the traceback.
        raise OutOfMemoryError

    return guarded


def _usage(name: str, signature: inspect.Signature) -> str:
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}"
