"""The kernels that a solution needs after its backward pass, for a second process to compile on a first run.

That takes about a sixth off the wait for a first `solve`. A test holds the list to the types of the real calls.
"""

from functools import partial
from typing import Any

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Columns, DealerPolynomials, Nodes
from analyzer.engines.shoe.kernels.backward import close_calls
from analyzer.engines.shoe.kernels.dealer import tally
from analyzer.engines.shoe.kernels.forward import add_advantages, count_paths, frontier_for, lay_out, reach
from analyzer.engines.shoe.kernels.pairs import Joint, joint_cards, pair_up
from analyzer.jit.compiler import signature_for
from analyzer.jit.precompile import is_first_run, precompile


def precompile_kernels(nodes: Nodes, dealer: DealerPolynomials) -> None:
    """Start the second process, if this is a command's first run. The records only show it the types to compile for."""
    if is_first_run("kernels"):
        precompile(partial(_compile, emptied(nodes), emptied(dealer)))


def later_calls(nodes: Nodes, dealer: DealerPolynomials) -> dict[Any, tuple[object, ...]]:
    """For each kernel, in the order of need: arguments of the types that it will be given."""
    choices, indices, integers, floats = np.empty(0, np.int8), np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0)
    cards, index_rows, rows = np.empty((0, 0), np.uint8), np.empty((0, 0), np.int32), np.empty((0, 0))
    return {
        count_paths: (nodes, choices, floats, floats, 0.0),
        add_advantages: (nodes, floats, floats, floats, rows),
        close_calls: (nodes, floats, floats, choices, 0.0),
        reach: (nodes, choices, indices, rows, frontier_for(nodes)),
        lay_out: (nodes, dealer, indices, rows, 0),
        tally: (dealer, integers, False, 0.0, 0, Columns(indices, indices, cards, rows), indices, index_rows, floats),
        pair_up: (integers, integers, rows, np.empty((0, 0, 0)), np.empty(0, bool)),
        joint_cards: (Joint(index_rows, indices, rows), cards, integers),
    }


def _compile(nodes: Nodes, dealer: DealerPolynomials) -> None:
    for kernel, arguments in later_calls(nodes, dealer).items():
        kernel.compile(signature_for(kernel, *arguments))


def emptied(record: Any) -> Any:
    """The record with its arrays emptied, so that it is cheap to send. Only its types matter to the compiler."""
    return record._make(field[:0] if isinstance(field, np.ndarray) else field for field in record)
