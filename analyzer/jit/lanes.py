"""A vector of doubles that kernels can hold in registers, and the few operations that they need on it.

Loops over arrays leave it to LLVM whether to vectorise, and keep their sums in memory. These operations
are vector instructions on any processor. Arithmetic takes lanes or plain floats, in any mixture.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
#: An index of this type is used as it is, where numba would first test a signed one for being negative.
unsigned: Any = np.uint64
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))


def array_part(context: Any, builder: Any, kind: Any, array: Any, name: str) -> Any:
    """One field of numba's description of an array, such as "data" or "shape"."""
    return builder.extract_value(array, context.data_model_manager[kind].get_field_position(name))


def _broadcast(builder: Any, value: Any) -> Any:
    """An LLVM value as a vector: itself if it is one, and otherwise a copy of it in every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.Constant(_DOUBLES, ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))


def _call(builder: Any, name: str, *values: Any) -> Any:
    """Call the LLVM intrinsic of this name, for vectors or for plain doubles."""
    kind = values[0].type
    suffix = f"v{LANES}f64" if kind == _DOUBLES else "f64"
    signature = ir.FunctionType(kind, [kind] * len(values))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, values)


def _arithmetic(operands: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """The signature and code generator of an operation. Its result is lanes if any operand is, and else a float."""
    result = _lanes if _lanes in operands else types.float64

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_broadcast(builder, value) if result == _lanes else value for value in values))

    return result(*(kind if kind == _lanes else types.float64 for kind in operands)), generate


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, element: Any) -> Any:
    data = array_part(context, builder, array_type, array, "data")
    return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(element, LANES).as_pointer())


def _load(typing: Any, array: Any, offset: Any) -> Any:
    """LANES elements of a contiguous array of doubles or bytes, from a flat offset."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], context.get_data_type(array.dtype))
        loaded = builder.load(address, align=1)
        return loaded if array.dtype == types.float64 else builder.uitofp(loaded, _DOUBLES)

    return _lanes(array, types.intp), generate


def _store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write lanes, or one float in every lane, to LANES elements of an array of doubles, from a flat offset."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], ir.DoubleType())
        builder.store(_broadcast(builder, values[2]), address, align=8)

    return types.void(array, types.intp, value), generate


def _broadcast_float(typing: Any, a: Any) -> Any:
    """Lanes that each hold the float a."""
    return _lanes(types.float64), lambda context, builder, signature, values: _broadcast(builder, values[0])


def _add(typing: Any, a: Any, b: Any) -> Any:
    return _arithmetic((a, b), lambda builder, a, b: builder.fadd(a, b))


def _subtract(typing: Any, a: Any, b: Any) -> Any:
    return _arithmetic((a, b), lambda builder, a, b: builder.fsub(a, b))


def _multiply(typing: Any, a: Any, b: Any) -> Any:
    return _arithmetic((a, b), lambda builder, a, b: builder.fmul(a, b))


def _divide(typing: Any, a: Any, b: Any) -> Any:
    return _arithmetic((a, b), lambda builder, a, b: builder.fdiv(a, b))


def _larger(typing: Any, a: Any, b: Any) -> Any:
    return _arithmetic((a, b), lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, fused where the processor can."""
    return _arithmetic((a, b, c), lambda builder, *values: _call(builder, "fmuladd", *values))


def _multiply_subtract(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b - c with one rounding, on every processor."""
    return _arithmetic((a, b, c), lambda builder, a, b, c: _call(builder, "fma", a, b, builder.fneg(c)))


def _nearest(typing: Any, a: Any) -> Any:
    """The nearest whole number."""
    return _arithmetic((a,), lambda builder, a: _call(builder, "rint", a))


def _highest_bit(typing: Any, word: Any) -> Any:
    """The place of the highest bit that is set in a 64-bit word, which must not be 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(ir.IntType(64)(63), builder.ctlz(values[0], ir.IntType(1)(1)))

    return types.int64(types.int64), generate


load = intrinsic(_load)
store = intrinsic(_store)
broadcast = intrinsic(_broadcast_float)
add = intrinsic(_add)
subtract = intrinsic(_subtract)
multiply = intrinsic(_multiply)
divide = intrinsic(_divide)
larger = intrinsic(_larger)
multiply_add = intrinsic(_multiply_add)
multiply_subtract = intrinsic(_multiply_subtract)
nearest = intrinsic(_nearest)
highest_bit = intrinsic(_highest_bit)
