"""The passes that turn a kernel into machine code.

numba would optimise every helper, and make machine code of it, alone and then again as part of each caller. Here a
helper is only tidied. A kernel gathers all the helpers that it reaches, and they are optimised together, once.
"""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from numba.core import config
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering

from analyzer.jit.boundary import without_python
from analyzer.jit.indexing import QuickIndexing
from analyzer.jit.records import promise_unchanged
from analyzer.jit.uninterruptible import stop_if_abandoned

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
        for library in _reached_from(self):
            module.link_in(JITCodeLibrary._get_module_for_linking(library), preserve=True)
        return module


def _reached_from(library: _Code) -> list[Any]:
    """The code that it calls, directly or not. Callers come first, since linking drops what nothing calls yet."""
    found: list[Any] = []

    def visit(caller: Any) -> None:
        for called in caller._linking_libraries if isinstance(caller, _Code) else ():
            if called not in found:
                visit(called)
                found.append(called)

    visit(library)
    return found[::-1]


class _HelperCode(_Code):
    def finalize(self) -> None:
        # numba writes to the function's environment, so that much has to exist.
        code: Any = self._final_module  # type: ignore[has-type]
        names = (variable.name for variable in code.global_variables if "NumbaEnv" in variable.name)
        self._final_module = llvm.parse_assembly("\n".join(f'@"{name}" = common global ptr null' for name in names))
        self._finalize_final_module()
        self._final_module = code

    def _get_module_for_linking(self) -> Any:
        """For a program's own numba functions, which share `np.zeros` and the like with our kernels."""
        return self._with_helpers(super()._get_module_for_linking().clone())


class _KernelCode(_Code):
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


class _Lower(QuickIndexing):
    def create_cpython_wrapper(self, release_gil: bool = False) -> None:
        context = without_python(self.context)
        context.create_cpython_wrapper(self.library, self.fndesc, self.env, self.call_helper, release_gil=release_gil)


class _Lowering(NativeLowering):  # type: ignore[misc]
    _name = "analyzer_lowering"
    lowering_class = _Lower

    def run_pass(self, state: Any) -> Any:
        stop_if_abandoned()
        return super().run_pass(state)


register_pass(mutates_CFG=True, analysis_only=False)(_Lowering)


class HelperCompiler(Compiler):  # type: ignore[misc]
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
