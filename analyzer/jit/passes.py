"""The passes that turn a kernel into machine code.

numba would optimise every helper, and make machine code of it, alone and then again as part of each caller. Here a
helper is only tidied. A kernel gathers all the helpers that it reaches, and they are optimised together, once.
"""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

from analyzer.jit.interrupts import stop_if_abandoned, without_python
from analyzer.jit.lanes import array_part
from analyzer.jit.records import promise_unchanged

#: numba's passes for what no kernel has: `with`, closures, literal arguments, array expressions and branches on types.
_NEEDLESS = {
    "with_lifting",
    "inline_closure_likes",
    "inline_inlinables",
    "find_literally",
    "literal_unroll",
    "LiteralPropagation",
    "nopython_rewrites",
    "dead_branch_prune",
}


class _Code(JITCodeLibrary):  # type: ignore[misc]
    """The LLVM code of one function, which gets only a few cheap passes on its own."""

    def add_ir_module(self, module: Any) -> None:
        promise_unchanged(module, self.codegen.target_data)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(module, self.codegen._pass_builder())

    def _with_helpers(self, module: Any) -> Any:
        """Link all the code that this function reaches into the module."""
        for library in _reached_from(self):
            module.link_in(JITCodeLibrary._get_module_for_linking(library), preserve=True)
        return module


def _reached_from(library: _Code) -> list[Any]:
    """The code that a library calls, directly or not. Callers come first, since linking drops what nothing calls."""
    found: list[Any] = []

    def visit(caller: Any) -> None:
        for called in caller._linking_libraries if isinstance(caller, _Code) else ():
            if called not in found:
                visit(called)
                found.append(called)

    visit(library)
    return found[::-1]


class _HelperCode(_Code):
    """A helper's code. It is never made into machine code alone, but is kept to be linked into kernels."""

    def finalize(self) -> None:
        # numba writes to the function's environment, so that much has to exist.
        code: Any = self._final_module  # type: ignore[has-type]
        names = (variable.name for variable in code.global_variables if "NumbaEnv" in variable.name)
        self._final_module = llvm.parse_assembly("\n".join(f'@"{name}" = common global ptr null' for name in names))
        self._finalize_final_module()
        self._final_module = code

    def _get_module_for_linking(self) -> Any:
        """The code with its helpers, for a user's numba functions, which share `np.zeros` and the like with ours."""
        return self._with_helpers(super()._get_module_for_linking().clone())


class _KernelCode(_Code):
    """A kernel's code, which is optimised together with all its helpers."""

    def finalize(self) -> None:
        module = self._with_helpers(self._final_module)
        options = llvm.create_pipeline_tuning_options(3)
        # The loops that matter are written in lanes already, and the rest are too short to gain by unrolling.
        options.loop_vectorization, options.loop_unrolling = True, False
        builder = llvm.create_pass_builder(self.codegen._tm, options)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(module, builder)
        module.verify()
        self._finalize_final_module()


def _axes(index: Any) -> tuple[Any, ...]:
    """The types of an index's parts: one for each axis that it indexes."""
    return tuple(index) if isinstance(index, types.BaseTuple) else (index,)


class _Lower(Lower):  # type: ignore[misc]
    """Turns a function into LLVM code as numba does, but for its entry point and its indexing of single elements.

    To read or write one element, numba copies the array's description to the stack, which LLVM has then to undo.
    Kernels do little else, so here it takes a few instructions.
    """

    def _is_element(self, array: Any, index: Any) -> bool:
        """Whether this indexes one element of a C-contiguous array, with no bounds check."""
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

    def create_cpython_wrapper(self, release_gil: bool = False) -> None:
        context = without_python(self.context)
        context.create_cpython_wrapper(self.library, self.fndesc, self.env, self.call_helper, release_gil=release_gil)


class _Lowering(NativeLowering):  # type: ignore[misc]
    """numba's lowering pass, with `_Lower`. It runs once for each function, and first lets an interruption stop it."""

    _name = "analyzer_lowering"
    lowering_class = _Lower

    def run_pass(self, state: Any) -> Any:
        stop_if_abandoned()
        return super().run_pass(state)


register_pass(mutates_CFG=True, analysis_only=False)(_Lowering)


class HelperCompiler(Compiler):  # type: ignore[misc]
    """numba's pipeline, with our lowering and without the passes that no kernel needs."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_Lowering if each.name() == "native_lowering" else each, purpose)
            for each, purpose in pipeline.passes
            if each.name() not in _NEEDLESS
        ]
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(HelperCompiler):
    """The same pipeline, which also has everything that the kernel calls compiled as a helper."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = _KernelCode(codegen, function.__qualname__)
        self.state.library.enable_object_caching()
        # numba compiles one thing at a time. So all that it compiles meanwhile is a helper, even its own `np.zeros`,
        # which NUMBA_DISABLE_JIT would leave as Python.
        usual = codegen._library_class, config.DISABLE_JIT
        try:
            codegen._library_class, config.DISABLE_JIT = _HelperCode, False
            return super().compile_extra(function)
        finally:
            codegen._library_class, config.DISABLE_JIT = usual
