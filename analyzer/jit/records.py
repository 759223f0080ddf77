"""Passing a record, which is a named tuple, to compiled code by its address.

numba would pass each of its arrays as seven arguments, and count references to them all at every call. For records of
twenty arrays, that is most of the code that there is to compile. So a function borrows its caller's record. It may read
the fields by name and pass the record on, but must not return the record or any view of its arrays.
"""

import hashlib
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, lower_cast, lower_getattr_generic, models, register_model, unbox


class _Borrowed(types.Type):  # type: ignore[misc]
    """The numba type of a record that is passed by its address."""

    def __init__(self, record: Any) -> None:
        self.record = record
        super().__init__(f"borrowed {record}")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.record.instance_class.__name__ + hashlib.sha256(self.name.encode()).hexdigest()[:16], ()

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == self.record else None


class _Address(ir.types._TypedPointerType):  # type: ignore[misc]
    """The LLVM type of a borrowed record. It marks the arguments that `promise_unchanged` is about."""


def borrowed(kind: Any) -> Any:
    """The type as which a function receives a value of this type."""
    return _Borrowed(kind) if isinstance(kind, types.BaseNamedTuple) else kind


def promise_unchanged(module: Any, layout: Any) -> None:
    """Tell LLVM that writing to an array cannot change a record, so that it may read the fields outside loops."""
    for function in module.functions:
        for argument in function.args:
            if isinstance(argument.type, _Address):
                argument.add_attribute("noalias")
                argument.attributes.dereferenceable = argument.type.pointee.get_abi_size(layout)
                argument.attributes.align = argument.type.pointee.get_abi_alignment(layout)


def _model(manager: Any, kind: _Borrowed) -> Any:
    return models.PrimitiveModel(manager, kind, _Address(manager.lookup(kind.record).get_value_type()))


class _Fields(AttributeTemplate):  # type: ignore[misc]
    """Tells numba the type of `record.field`. A record within a record is borrowed too."""

    key = _Borrowed

    def generic_resolve(self, kind: _Borrowed, name: str) -> Any:
        return borrowed(kind.record[kind.record.fields.index(name)]) if name in kind.record.fields else None


def _read_field(context: Any, builder: Any, kind: _Borrowed, address: Any, name: str) -> Any:
    place = kind.record.fields.index(name)
    field = cgutils.gep_inbounds(builder, address, 0, place)
    if isinstance(kind.record[place], types.BaseNamedTuple):
        return field
    return impl_ret_borrowed(context, builder, kind.record[place], builder.load(field))


def _lend(context: Any, builder: Any, record: Any, kind: _Borrowed, value: Any) -> Any:
    """Put a record on the stack, so that its address can be passed on."""
    return cgutils.alloca_once_value(builder, value)


def _from_python(kind: _Borrowed, record: Any, unboxing: Any) -> Any:
    """Copy a Python record's fields to the stack, and give their address. The caller keeps its arrays alive.

    Nothing here can fail, since `kind` was read off this very record.
    """
    builder, uncounted = unboxing.builder, unboxing.context.subtarget(enable_nrt=False).get_python_api(unboxing.builder)

    def fill(address: Any, its_kind: Any, value: Any) -> None:
        if isinstance(its_kind, types.BaseNamedTuple):
            for place, field in enumerate(its_kind):
                fill(cgutils.gep_inbounds(builder, address, 0, place), field, uncounted.tuple_getitem(value, place))
        elif isinstance(its_kind, types.Array):
            uncounted.numba_array_adaptor(value, builder.bitcast(address, uncounted.voidptr))
        else:
            builder.store(unboxing.unbox(its_kind, value).value, address)

    address = builder.alloca(unboxing.context.get_value_type(kind.record))
    fill(address, kind.record, record)
    return NativeValue(address)


register_model(_Borrowed)(_model)
infer_getattr(_Fields)
lower_getattr_generic(_Borrowed)(_read_field)
lower_cast(types.BaseNamedTuple, _Borrowed)(_lend)
unbox(_Borrowed)(_from_python)
