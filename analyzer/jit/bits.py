"""Counting a 64-bit integer's bits in a kernel, with one instruction."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _bit_count(_typing: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


def _lowest_bit(_typing: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.cttz(
        values[0], ir.IntType(1)(0)
    )


#: How many bits are set.
bit_count: Any = intrinsic(_bit_count)
#: The place of the lowest bit that is set.
lowest_bit: Any = intrinsic(_lowest_bit)
