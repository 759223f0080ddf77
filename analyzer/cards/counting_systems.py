"""The published card-counting systems."""

from collections.abc import Callable

#: By name: the tags of A, 2 to 9 and the tens.
COUNTING_SYSTEMS = {
    "hi-lo": "-1 1 1 1 1 1 0 0 0 -1",
    "ko": "-1 1 1 1 1 1 1 0 0 -1",
    "hi-opt-1": "0 0 1 1 1 1 0 0 0 -1",
    "hi-opt-2": "0 1 1 2 2 1 1 0 0 -2",
    "omega-2": "0 1 1 2 2 2 1 0 -1 -2",
    "zen": "-1 1 1 2 2 2 1 0 0 -2",
    "halves": "-1 0.5 1 1 1.5 1 0.5 0 -0.5 -1",
}
#: By name, where it is not 0: the running count of a fresh shoe of so many decks.
USUAL_STARTS: dict[str, Callable[[int], int]] = {"ko": lambda decks: 4 - 4 * decks}
