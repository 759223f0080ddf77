"""The kernels that a solution needs after its backward pass. On a first run they are compiled beside that pass's."""

from functools import partial
from typing import Any

import numpy as np

from analyzer.files.ahead import is_first_run, work_ahead
from analyzer.solver.graph import Graph
from analyzer.solver.kernels.arrays import Columns, Houses, Lanes, Nodes, SplitGroups
from analyzer.solver.kernels.backward import close_calls
from analyzer.solver.kernels.best_splits import Valued, play_splits
from analyzer.solver.kernels.compiler import signature_for
from analyzer.solver.kernels.drift import Drifts
from analyzer.solver.kernels.forward import add_advantages, count_paths, frontier_for, lay_out, reach
from analyzer.solver.kernels.house import tally
from analyzer.solver.kernels.pairs import Joint, joint_cards, pair_up


def compile_ahead(graph: Graph) -> None:
    if is_first_run("kernels"):
        layers = (graph.layers.groups, graph.layers.lanes) if graph.has_layers else ()
        work_ahead(partial(_compile, *map(emptied, (graph.nodes, graph.houses, *layers))))


def later_calls(nodes: Nodes, houses: Houses, *layers: SplitGroups | Lanes) -> dict[Any, tuple[object, ...]]:
    """For each kernel, in the order of need: arguments of the types that it will be given.

    `layers` are the groups and the lanes, where splits are played as is best.
    """
    choices, indices, integers, floats = np.empty(0, np.int8), np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0)
    cards, index_rows, rows = np.empty((0, 0), np.uint8), np.empty((0, 0), np.int32), np.empty((0, 0))
    valued = Valued(integers, False, rows, 0.0, floats, choices, floats, floats, rows, Drifts(floats, floats), 0.0)
    of_splits = {play_splits: (nodes, houses, *layers, valued, frontier_for(nodes), floats, 0.0, rows)}
    return {
        **(of_splits if layers else {}),
        count_paths: (nodes, choices, floats, 0.0),
        add_advantages: (nodes, floats, floats, floats, rows),
        close_calls: (nodes, floats, floats, choices, 0.0),
        reach: (nodes, choices, indices, rows, frontier_for(nodes)),
        lay_out: (nodes, houses, indices, rows, 0),
        tally: (houses, integers, False, 0.0, 0, Columns(indices, indices, cards, rows), indices, index_rows, floats),
        pair_up: (integers, integers, rows, np.empty((0, 0, 0)), np.empty(0, bool)),
        joint_cards: (Joint(index_rows, indices, rows), cards, integers),
    }


def _compile(nodes: Nodes, houses: Houses, *layers: SplitGroups | Lanes) -> None:
    for kernel, arguments in later_calls(nodes, houses, *layers).items():
        kernel.compile(signature_for(kernel, *arguments))


def emptied(record: Any) -> Any:
    """Only its types matter to the compiler."""
    return record._make(field[:0] if isinstance(field, np.ndarray) else field for field in record)
