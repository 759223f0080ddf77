"""Wherever Ctrl-C meets a kernel, it is an ordinary KeyboardInterrupt, and the kernel works afterwards.

Each case is a program of its own, since the fault to be feared ends the interpreter.
"""

import os
import subprocess
import sys

import pytest

PRELUDE = """
import itertools, signal, sys, threading, time
from collections import namedtuple
import numpy as np
from analyzer.jit import interrupts, passes
from analyzer.jit.compiler import helper, kernel

signal.signal(signal.SIGINT, signal.default_int_handler)

def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

def outcome(work):
    try:
        return work()
    except KeyboardInterrupt:
        return "interrupted"
"""


@pytest.fixture
def output_of(tmp_path):
    def run(program):
        settings = os.environ | {"ANALYZER_CACHE": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-c", PRELUDE + program], env=settings, capture_output=True, text=True, timeout=200
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


@pytest.mark.thorough
def test_in_any_python_code_that_a_call_runs(output_of):
    program = """
Pair = namedtuple("Pair", "draws size")

@kernel
def draw(pair, random):
    draws = np.zeros(pair.size)
    for place in range(pair.size):
        draws[place] = random.random()
    return np.zeros((1, 2), np.int8), Pair(draws, pair.size)

def interrupted_at(moment):
    calls, pair, random = itertools.count(), Pair(np.zeros(0), 3), np.random.default_rng(5)
    def interrupt(frame, event, _):
        if event == "call" and next(calls) == moment:
            raise KeyboardInterrupt
    sys.setprofile(interrupt)
    try:
        return draw(pair, random)
    finally:
        sys.setprofile(None)

interrupted_at(None)
outcomes = (outcome(lambda: interrupted_at(moment)) for moment in itertools.count())
grid, pair = next(each for each in outcomes if each != "interrupted")
print(grid.tolist(), grid.dtype, type(pair).__name__, pair.size)
print(pair.draws.tolist() == np.random.default_rng(5).random(3).tolist())
"""
    expected = ["[[0, 0]] int8 Pair 3", "True"]
    assert output_of(program) == expected, "when compiled"
    assert output_of(program) == expected, "when loaded"


@pytest.mark.thorough
def test_while_llvm_asks_for_the_stored_code(output_of):
    program = """
from numba.core.codegen import JITCodeLibrary
twice = lambda number: 2 * number
kernel(twice)(1)

class Stored:
    def __set__(self, library, code):
        vars(library)["code"] = code
    def __get__(self, library, _):
        if sys._getframe(1).f_code.co_name == "_object_getbuffer_hook" and not pressed:
            pressed.append(press_ctrl_c())
            time.sleep(0.1)
        return vars(library)["code"]

pressed, JITCodeLibrary._compiled_object = [], Stored()
loaded = kernel(twice)
print(outcome(lambda: loaded(21)), loaded(21))
"""
    assert output_of(program) == ["interrupted 42"]


@pytest.mark.thorough
def test_compiling_stops_early_and_can_begin_again(output_of):
    program = """
half = helper(lambda number: number / 2)
quarter = kernel(lambda number: half(half(number)))
usual = passes.HelperCompiler.define_pipelines

def begin_compiling(compiler):
    passes.HelperCompiler.define_pipelines = usual
    press_ctrl_c()
    assert interrupts._caller_left.get().wait(100)
    return usual(compiler)

passes.HelperCompiler.define_pipelines = begin_compiling
print(outcome(lambda: quarter(10)), half.signatures, quarter(10))
"""
    assert output_of(program) == ["interrupted [] 2.5"]
