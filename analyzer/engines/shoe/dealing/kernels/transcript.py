"""Writing down a box's cards and actions as it is played, in numbered words.

There is a column for each seat, and then one for each bet's actions. Every function here does nothing to a transcript
that has no columns.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.kernels.logged import MOST_CARDS, MOST_HANDS, PLAYER_SEAT
from analyzer.jit.compiler import helper, inlined, leaf
from analyzer.support.arrays import Indices

#: The words that every column has: the bar between two hands, and the blank of a hand with no action. From FIRST_WORD
#: come the kinds of card, or the actions.
BAR, BLANK, FIRST_WORD = range(3)
#: In `Transcript.action_words`: the step is not written.
UNWRITTEN = -1
#: Room for one bet in one column: four hands with a seat's most cards, and the house as many again for each.
MOST_WORDS = 2 * MOST_HANDS * MOST_CARDS
#: The rows of `Transcript.marks`. The first five are places in a column: its end, and where the words start of the box,
#: the bet, the house's play, and the house's play against this hand. PEEKED is how many of a seat's face-down cards
#: have been written, and SPLIT_AT the place after the action that split.
END, BOX, BET, HOUSE, HAND, PEEKED, SPLIT_AT, MARKS = range(8)


class Transcript(NamedTuple):
    words: Indices  # by column and place
    ends: Indices  # by column, and box of the batch from 1: where its words end
    action_words: Indices  # by state and edge
    marks: Indices  # by END, BOX and so on, and column
    waiting: Indices  # by hand of a split: its first card's word


@helper
def no_transcript() -> Transcript:
    nothing = np.zeros((0, 0), np.int32)
    return Transcript(nothing, nothing, nothing, nothing, np.zeros(0, np.int32))


@inlined
def _write(transcript: Transcript, column: int, word: int) -> None:
    transcript.words[column, transcript.marks[END, column]] = word
    transcript.marks[END, column] += 1


@inlined
def write_card(transcript: Transcript, seat: int, kind: int) -> None:
    if len(transcript.words):
        _write(transcript, seat, FIRST_WORD + kind)


@inlined
def write_face_down(transcript: Transcript, seat: int, place: int, kind: int, is_peek: bool) -> None:
    """A seat's face-down card at this place is seen. It is written at a peek, whether or not it is turned later."""
    if len(transcript.words) and place >= transcript.marks[PEEKED, seat]:
        _write(transcript, seat, FIRST_WORD + kind)
        if is_peek:
            transcript.marks[PEEKED, seat] = place + 1


@inlined
def write_action(transcript: Transcript, column: int, state: int, edge: int) -> None:
    if len(transcript.words) and transcript.action_words[state, edge] != UNWRITTEN:
        _write(transcript, column, transcript.action_words[state, edge])


@inlined
def write_split(transcript: Transcript, column: int) -> None:
    """The player's last card waits to start the second hand. `column` is that of the bet's actions."""
    if len(transcript.words):
        marks = transcript.marks
        transcript.waiting[1] = transcript.words[PLAYER_SEAT, marks[END, PLAYER_SEAT] - 1]
        marks[END, PLAYER_SEAT], marks[SPLIT_AT, column] = marks[BET, PLAYER_SEAT] + 1, marks[END, column]


@leaf
def write_resplit(transcript: Transcript, column: int, hand: int, kind: int) -> None:
    """The card waits to start this hand. A log lists every resplit beside the first split."""
    if len(transcript.words):
        marks, transcript.waiting[hand] = transcript.marks, FIRST_WORD + kind
        if marks[SPLIT_AT, column] > marks[BET, column]:
            for place in range(marks[END, column], marks[SPLIT_AT, column] - 1, -1):
                transcript.words[column, place] = transcript.words[column, place - 1]
            marks[END, column] += 1


@leaf
def write_next_hand(transcript: Transcript, column: int, hand: int) -> None:
    if len(transcript.words):
        if hand > 1 and transcript.words[column, transcript.marks[END, column] - 1] == BAR:
            _write(transcript, column, BLANK)
        _write(transcript, column, BAR)
        _write(transcript, PLAYER_SEAT, BAR)
        _write(transcript, PLAYER_SEAT, transcript.waiting[hand])


@inlined
def mark(transcript: Transcript, start: int) -> None:
    """The words of a BET, the HOUSE or a HAND start here."""
    for column in range(len(transcript.words)):
        transcript.marks[start, column] = transcript.marks[END, column]
        if start == BET:
            transcript.marks[PEEKED, column] = 0


@inlined
def _extent(words: Indices, column: int, start: int, end: int) -> int:
    """How much some words show of a seat: split hands show the most, and otherwise more cards do."""
    is_split = False
    for place in range(start, end):
        is_split |= words[column, place] == BAR
    return end - start + MOST_WORDS * is_split


@leaf
def keep_fuller(transcript: Transcript, earlier: int, later: int) -> None:
    """The words since the mark `later` go through the same cards as those between `earlier` and it. Keep the fuller."""
    words, marks = transcript.words, transcript.marks
    for column in range(len(words)):
        start, middle, end = marks[earlier, column], marks[later, column], marks[END, column]
        marks[END, column] = middle
        if _extent(words, column, middle, end) > _extent(words, column, start, middle):
            for place in range(end - middle):
                words[column, start + place] = words[column, middle + place]
            marks[END, column] = start + end - middle


@inlined
def end_box(transcript: Transcript, box: int) -> None:
    """`box` counts through the batch, from 1."""
    for column in range(len(transcript.words)):
        transcript.ends[column, box] = transcript.marks[BOX, column] = transcript.marks[END, column]
