"""Passing values into a kernel and out of it without running any Python code.

Python raises KeyboardInterrupt in whatever Python code runs next. numba runs some to take a random generator, and to
give back an array or a record. It does not expect that code to fail, so Ctrl-C would end in a segmentation fault.
"""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.pythonapi import PythonAPI
from numba.extending import NativeValue
from numba.np.numpy_support import as_dtype

#: The first fields of numpy's `bitgen_t`, in order, by numba's names for them.
_GENERATOR_FIELDS = ("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")


def without_python(context: Any) -> Any:
    """The context in which to make a kernel's entry point."""
    return context.subtarget(get_python_api=partial(_Boundary, context))


class _Boundary(PythonAPI):  # type: ignore[misc]
    def to_native_value(self, kind: Any, given: Any) -> Any:
        if isinstance(kind, types.NumPyRandomGeneratorType):
            return NativeValue(self._take_generator(kind, given))
        return super().to_native_value(kind, given)

    def from_native_return(self, kind: Any, value: Any, constants: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return self._give_tuple(kind, value, constants)
        if isinstance(kind, types.Array):
            return self._give_array(kind, value, constants)
        return super().from_native_return(kind, value, constants)

    def _take_generator(self, kind: Any, given: Any) -> Any:
        """Through numpy's interface for C. The caller keeps the generator alive."""
        context, builder = self.context, self.builder
        source = self.object_getattr_string(given, "bit_generator")
        capsule = self.object_getattr_string(source, "capsule")
        name = context.insert_const_string(builder.module, "BitGenerator")
        fields = self._call("PyCapsule_GetPointer", self.py_ssize_t.as_pointer(), capsule, name)
        self.decref(capsule)
        self.decref(source)

        bits = context.make_helper(builder, types.NumPyRandomBitGeneratorType("bit_generator"))
        for place, field in enumerate(_GENERATOR_FIELDS):
            setattr(bits, field, builder.load(cgutils.gep_inbounds(builder, fields, place)))
        generator = context.make_helper(builder, kind)
        generator.bit_generator, generator.parent = bits._getvalue(), given
        return generator._getvalue()

    def _give_tuple(self, kind: Any, value: Any, constants: Any) -> Any:
        plain = self.tuple_new(len(kind))
        for place, field in enumerate(kind):
            item = self.from_native_return(field, self.builder.extract_value(value, place), constants)
            self.tuple_setitem(plain, place, item)
        if not isinstance(kind, types.BaseNamedTuple):
            return plain
        # A record's own __new__ is written in Python.
        make, its_class = _constant(constants, tuple.__new__), _constant(constants, kind.instance_class)
        record = self.call_function_objargs(make, [its_class, plain])
        self.decref(plain)
        return record

    def _give_array(self, kind: Any, value: Any, constants: Any) -> Any:
        """As numba does, except that it would unpickle the array's class."""
        array = self._call(
            "NRT_adapt_ndarray_to_python_acqref",
            self.pyobj,
            self.builder.bitcast(cgutils.alloca_once_value(self.builder, value), self.voidptr),
            _constant(constants, np.ndarray),
            cgutils.int32_t(kind.ndim),
            cgutils.int32_t(int(kind.mutable)),
            _constant(constants, as_dtype(kind.dtype)),
        )
        self.context.nrt.decref(self.builder, kind, value)
        return array

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(self._get_function(signature, name), arguments)


def _constant(constants: Any, value: object) -> Any:
    """It is kept with the kernel, and loaded when the kernel is."""
    return constants.read_const(constants.add_const(value))
