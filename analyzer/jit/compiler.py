"""The decorators that compile a function with numba, and the cache that keeps kernels in the user's cache folder.

Python calls a `kernel`, and compiled code calls a `helper`, a `leaf` or an `inlined` function. None may have closures,
comprehensions or `with`. A kernel takes and returns only numbers, arrays, and tuples or named tuples of those, and may
also take a numpy Generator. `records.py` has the rules for named tuples.
"""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from analyzer.jit.interrupts import uninterruptible
from analyzer.jit.passes import HelperCompiler, KernelCompiler
from analyzer.jit.records import borrowed
from analyzer.support.cache import cache_folder, code_digest, load, store
from analyzer.support.progress import say_once

F = TypeVar("F", bound=Callable[..., Any])


class _Kept(NullCache):  # type: ignore[misc]
    """One kernel's cache. numba's own has no checksum, watches only one file, and can mix up two first runs."""

    def __init__(self, name: str) -> None:
        self.name = name

    def _key(self, signature: Any, codegen: Any) -> str:
        """Compiled code may depend only on jit/, engines/kernels/ and the kernels of its own engine or feature."""
        owner = re.match(r"analyzer\.((?:engines\.)?\w+)\.(?:\w+\.)*kernels\.", self.name)
        own = [f"{owner[1].replace('.', '/')}/**/kernels"] if owner and owner[1] != "engines" else []
        code = code_digest("jit", "engines/kernels", *own)
        return f"{self.name} {signature} {code} {codegen.magic_tuple()} {numba.__version__} {sys.version}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        if payload := load("kernels", self._key(signature, context.codegen())):
            with suppress(Exception):  # Compiling is always the way out.
                # numba would first import its whole compiler, which finished code does not need.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *payload)
        say_once("Compiling what this command needs for this machine. It takes some seconds, once.")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # Its addresses hold in this process alone.
            return
        if not store("kernels", self._key(signature, compiled.codegen), dumps(_lean(compiled))):
            say_once(f"{cache_folder()} cannot be written, so every run compiles. ANALYZER_CACHE names another folder.")


def _lean(compiled: Any) -> tuple[Any, ...]:
    """A compiled kernel as it is stored: without its bitcode, which would double the time that it takes to load.

    Only compiling a caller would need the bitcode, and no compiled code calls a kernel.
    """
    (name, kind, (machine_code, _)), *description, _ = compiled._reduce()
    # numba looks for the entry point only if the bitcode defines its name.
    stub = llvm.parse_assembly(f'define void @"{compiled.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}')
    return (name, kind, (machine_code, stub.as_bitcode())), *description, ()


def _refuse_compiled_callers(*_: object) -> None:
    raise TypeError("Only Python may call a kernel. Make what compiled code shares a helper.")


def _widened(kind: Any) -> Any:
    """The type as which a helper takes an argument: a 64-bit integer for a narrower one, and a record by address.

    Left alone, numba would compile a helper again for each constant and each width of integer that it is given.
    """
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.bitwidth < 64 else borrowed(kind)


def _compiled(function: Callable[..., Any], compiler: type, **options: bool) -> Any:
    """As `numba.njit`, but whatever NUMBA_DISABLE_JIT says: vector instructions cannot be run as Python."""
    usual = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return CPUDispatcher(function, targetoptions=usual | options, pipeline_class=compiler)


def kernel(function: F) -> F:
    """A function that Python calls, compiled at the first call. It releases the GIL, so threads can share work."""
    compiled = _compiled(function, KernelCompiler, nogil=True)
    type_of = compiled.typeof_pyval
    compiled.typeof_pyval = lambda value: borrowed(type_of(value))
    compiled.compile = partial(uninterruptible, compiled.compile)
    compiled.get_call_template = _refuse_compiled_callers
    compiled._cache = _Kept(f"{function.__module__}.{function.__qualname__}")
    return cast(F, compiled)


def signature_for(compiled: Any, *arguments: object) -> tuple[Any, ...]:
    """The types that calling a kernel with these arguments would compile it for."""
    return tuple(map(compiled.typeof_pyval, arguments))


def _helper(function: F, **options: bool) -> F:
    compiled = _compiled(function, HelperCompiler, no_cpython_wrapper=True, **options)
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, keywords: template(tuple(map(_widened, kinds)), keywords)
    return cast(F, compiled)


def helper(function: F) -> F:
    """A function that only kernels call."""
    return _helper(function)


def leaf(function: F) -> F:
    """A helper that allocates nothing, so that it need not count references to the arrays that it is given."""
    return _helper(function, _nrt=False)


def inlined(function: F) -> F:
    """A leaf that is copied into its callers, so that records of arrays cost nothing to pass."""
    return _helper(function, _nrt=False, forceinline=True)
