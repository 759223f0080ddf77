"""Making Ctrl-C safe while a kernel is compiled, loaded or called.

Inside LLVM, an exception at the wrong moment frees code twice or leaves it half loaded. Python interrupts only its main
thread. So kernels are compiled and loaded in another thread, which stops where that is safe.

During a call, Python raises KeyboardInterrupt in whatever Python code runs next. numba runs some to take a random
generator, and to give back an array or a record. It does not expect that code to fail, so Ctrl-C would end in a
segmentation fault. So values pass into a kernel and out of it here without running any Python code.
"""

from collections.abc import Callable
from concurrent import futures
from contextvars import ContextVar, copy_context
from functools import partial
from threading import Event, current_thread, main_thread
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.pythonapi import PythonAPI
from numba.extending import NativeValue
from numba.np.numpy_support import as_dtype

R = TypeVar("R")

#: Within `uninterruptible` work: it is set once the caller has stopped waiting.
_caller_left: ContextVar[Event | None] = ContextVar("caller_left", default=None)
#: The first fields of numpy's `bitgen_t`, in order, by numba's names for them.
_GENERATOR_FIELDS = ("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")


class _Abandoned(BaseException):
    """Stops work whose caller has left. numba would take an Exception for a fault in the kernel, and try again."""


def uninterruptible(work: Callable[..., R], *arguments: object) -> R:
    """Call `work` in a thread that Ctrl-C cannot reach. An interruption is raised here, once the work has stopped."""
    if current_thread() is not main_thread():
        return work(*arguments)
    context, caller_left = copy_context(), Event()
    context.run(_caller_left.set, caller_left)
    # Naming the executor imports it, which Python forbids once the main thread has ended. So only that thread does.
    with futures.ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(context.run, work, *arguments).result()
        finally:
            caller_left.set()


def stop_if_abandoned() -> None:
    """Stop `uninterruptible` work whose caller was interrupted. The work calls this wherever it can safely stop."""
    caller_left = _caller_left.get()
    if caller_left and caller_left.is_set():
        raise _Abandoned


def without_python(context: Any) -> Any:
    """A copy of numba's context in which a kernel's entry point converts values without running Python code."""
    return context.subtarget(get_python_api=partial(_Boundary, context))


class _Boundary(PythonAPI):  # type: ignore[misc]
    """numba's conversions between Python objects and native values, with those that run Python code replaced."""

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
        """Read a numpy Generator through numpy's interface for C. The caller keeps it alive."""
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
        """Make a numpy array as numba does, but without unpickling the array's class."""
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
    """Load a Python object that is stored with the kernel, and so is unpickled when the kernel is loaded."""
    return constants.read_const(constants.add_const(value))
