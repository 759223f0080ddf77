"""A step as its author wrote it, for a message."""

from analyzer.rules.steps import Choose, Deal, Offer, Showdown, Turn


def shown(step: object) -> str:
    if isinstance(step, Deal | Turn):
        name = getattr(step.then, "__name__", step.then)
        text = f"{type(step).__name__}({step.seat!r}, {name}, {', '.join(map(_written, step.arguments))})"
    elif isinstance(step, Choose | Offer):
        text = f"{type(step).__name__}({step.situation}, ...)"
    elif isinstance(step, Showdown):
        text = f"Showdown(..., {getattr(step.settle, '__name__', step.settle)}, {step.arguments})"
    else:
        text = repr(step)
    return text[:200]


def _written(argument: object) -> str:
    return f"({', '.join(map(_written, argument))})" if type(argument) is tuple else str(argument)
