"""What we change in numba's compiler gives the answers that plain Python does, and leaves others' functions alone."""

import ast
import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from analyzer.jit.compiler import helper, inlined, kernel
from tests.conftest import ROOT

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """The cache would not notice a change to a kernel in this file."""
    monkeypatch.setenv("ANALYZER_CACHE", str(tmp_path))


class Inner(NamedTuple):
    flags: np.ndarray
    scale: float


class Outer(NamedTuple):
    cube: np.ndarray
    strided: np.ndarray
    inner: Inner
    is_on: bool


def shuffle_about(record, places):
    total = 0.0
    for place in places:
        record.cube[place, 1, -place] = record.strided[place, np.uint8(1)] * record.inner.scale
        record.inner.flags[place] = record.is_on and not record.inner.flags[place - 1]
        total += record.cube[-1, place, np.uint64(2)] + record.cube[place][0, 3]
    return total


def test_fields_and_elements_are_read_and_written_as_in_python():
    def outcome(function):
        cube, grid = np.arange(60, dtype=np.int32).reshape(3, 4, 5), np.arange(24.0).reshape(4, 6)
        record = Outer(cube, grid[:, ::2], Inner(np.zeros(3, bool), 2.5), is_on=True)
        return function(record, np.array([0, 2, -1, 1, -2], np.int8)), cube.tolist(), record.inner.flags.tolist()

    assert outcome(kernel(shuffle_about)) == outcome(shuffle_about)


def test_a_record_that_is_made_anew_in_a_loop_is_read_anew():
    scaled = inlined(lambda inner: inner.flags[0] * inner.scale)
    made = helper(lambda number: Inner(np.full(1, number), number / 2))

    def add_up(count):
        total = 0.0
        for number in range(count):
            total += scaled(made(number))
        return total

    assert kernel(add_up)(10) == sum(number * number / 2 for number in range(10))


def is_compiled(statement):
    decorators = getattr(statement, "decorator_list", [])
    return any(getattr(each, "id", None) in ("kernel", "helper", "leaf", "inlined") for each in decorators)


def is_in_the_cache_key(module):
    return module.startswith("analyzer.jit.") or ".kernels." in module


def test_compiled_code_reads_nothing_that_the_cache_key_leaves_out():
    """Otherwise a changed constant or record would leave users with stale machine code."""
    for path in (ROOT / "analyzer").rglob("*.py"):
        module, source = ".".join(path.relative_to(ROOT).with_suffix("").parts), path.read_text("utf-8")
        if not is_in_the_cache_key(module):
            assert "analyzer.jit.compiler" not in source or not any(map(is_compiled, ast.parse(source).body)), module
        elif ".kernels." in module:
            statements = ast.parse(source).body
            imports = [each for each in statements if isinstance(each, ast.ImportFrom)]
            # `support.arrays` has only names for annotations.
            ours = [each for each in imports if each.module.startswith("analyzer.")]
            outside = [each for each in ours if not is_in_the_cache_key(each.module)]
            names = {name.name for each in outside if each.module != "analyzer.support.arrays" for name in each.names}
            compiled_in = [each for each in statements if is_compiled(each) or not isinstance(each, ast.FunctionDef)]
            used = {node.id for each in compiled_in for node in ast.walk(each) if isinstance(node, ast.Name)}
            assert not names & used, module


def output_of(program, **settings):
    run = subprocess.run([sys.executable, "-c", program], env=os.environ | settings, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


@pytest.mark.thorough
def test_a_program_may_use_numba_before_and_after_a_kernel():
    program = """
import numba, numpy as np
from analyzer.jit.compiler import kernel
work = lambda size: max(np.ones(size).sum(), 1.0) + np.zeros(size)[0]
print(numba.njit(lambda size: np.zeros(size).size)(2), kernel(work)(3), numba.njit(work)(4))
"""
    assert output_of(program) == "2 3.0 4.0\n"


@pytest.mark.thorough
def test_kernels_are_compiled_though_numba_is_told_not_to():
    program = """
import numba, numpy as np
from analyzer.engines.shoe.kernels.pairs import number_keys
from analyzer.jit.compiler import kernel
from analyzer.jit.lanes import highest_bit
print(*number_keys(np.array([7, 5, 7])), kernel(lambda word: highest_bit(word))(40))
print(type(numba.njit(lambda: 0)).__name__)
"""
    assert output_of(program, NUMBA_DISABLE_JIT="1") == "[7 5] [0 1 0] 5\nfunction\n"
