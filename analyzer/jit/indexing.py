"""Reading and writing one element of an array, in a few instructions.

numba copies the array's description to the stack for each, which LLVM has then to undo. Kernels do little else.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.lowering import Lower


def array_part(context: Any, builder: Any, kind: Any, array: Any, name: str) -> Any:
    """Such as its "data" or "shape"."""
    return builder.extract_value(array, context.data_model_manager[kind].get_field_position(name))


def _axes(index: Any) -> tuple[Any, ...]:
    return tuple(index) if isinstance(index, types.BaseTuple) else (index,)


class QuickIndexing(Lower):  # type: ignore[misc]
    def _is_element(self, array: Any, index: Any) -> bool:
        kind, axes = self.typeof(array.name), _axes(self.typeof(index.name))
        is_plain = isinstance(kind, types.Array) and kind.layout == "C" and not self.context.enable_boundscheck
        return is_plain and len(axes) == kind.ndim and all(isinstance(axis, types.Integer) for axis in axes)

    def _address(self, array: Any, index: Any) -> Any:
        context, builder, kind, axes = self.context, self.builder, self.typeof(array.name), self.typeof(index.name)
        value, given = self.loadvar(array.name), self.loadvar(index.name)
        places = cgutils.unpack_tuple(builder, given) if isinstance(axes, types.BaseTuple) else [given]
        shape, offset = array_part(context, builder, kind, value, "shape"), None
        for number, (axis, place) in enumerate(zip(_axes(axes), places, strict=True)):
            place, length = context.cast(builder, place, axis, types.intp), builder.extract_value(shape, number)
            if axis.signed:
                place = builder.select(cgutils.is_neg_int(builder, place), builder.add(place, length), place)
            offset = place if offset is None else builder.add(builder.mul(offset, length), place)
        return builder.gep(array_part(context, builder, kind, value, "data"), [offset])

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if not self._is_element(array, index):
            return super().lower_getitem(result, expression, array, index, signature)
        element = self.typeof(array.name).dtype
        value = self.context.unpack_value(self.builder, element, self._address(array, index))
        return self.context.cast(self.builder, value, element, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if not self._is_element(array, index):
            return super().lower_setitem(array, index, value, signature)
        element = self.typeof(array.name).dtype
        stored = self.context.cast(self.builder, self.loadvar(value.name), self.typeof(value.name), element)
        return self.context.pack_value(self.builder, element, stored, self._address(array, index))
