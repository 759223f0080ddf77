"""The kernels that a solution needs after its backward pass. On a first run they are compiled beside that pass's."""

from functools import partial
from typing import Any

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Columns, DealerPolynomials, Nodes
from analyzer.engines.shoe.kernels.backward import close_calls
from analyzer.engines.shoe.kernels.forward import add_advantages, count_paths, frontier_for, lay_out, reach
from analyzer.engines.shoe.kernels.house import tally
from analyzer.engines.shoe.kernels.pairs import Joint, joint_cards, pair_up
from analyzer.jit.compiler import signature_for
from analyzer.jit.precompile import is_first_run, precompile


def precompile_kernels(nodes: Nodes, houses: DealerPolynomials) -> None:
    if is_first_run("kernels"):
        precompile(partial(_compile, emptied(nodes), emptied(houses)))


def later_calls(nodes: Nodes, houses: DealerPolynomials) -> dict[Any, tuple[object, ...]]:
    """For each kernel, in the order of need: arguments of the types that it will be given."""
    choices, indices, integers, floats = np.empty(0, np.int8), np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0)
    cards, index_rows, rows = np.empty((0, 0), np.uint8), np.empty((0, 0), np.int32), np.empty((0, 0))
    return {
        count_paths: (nodes, choices, floats, 0.0),
        add_advantages: (nodes, floats, floats, floats, rows),
        close_calls: (nodes, floats, floats, choices, 0.0),
        reach: (nodes, choices, indices, rows, frontier_for(nodes)),
        lay_out: (nodes, houses, indices, rows, 0),
        tally: (houses, integers, False, 0.0, 0, Columns(indices, indices, cards, rows), indices, index_rows, floats),
        pair_up: (integers, integers, rows, np.empty((0, 0, 0)), np.empty(0, bool)),
        joint_cards: (Joint(index_rows, indices, rows), cards, integers),
    }


def _compile(nodes: Nodes, houses: DealerPolynomials) -> None:
    for kernel, arguments in later_calls(nodes, houses).items():
        kernel.compile(signature_for(kernel, *arguments))


def emptied(record: Any) -> Any:
    """Only its types matter to the compiler."""
    return record._make(field[:0] if isinstance(field, np.ndarray) else field for field in record)
