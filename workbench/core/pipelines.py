"""Two changes to how Numba optimises, which make kernels compile sooner and short loops faster."""

from typing import Any, ClassVar

from numba.core import codegen, compiler


class _HelperLibrary(codegen.JITCodeLibrary):
    """An inline helper is optimised as part of each caller, and never runs by itself."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        """Keep a copy for the callers, and make no machine code."""
        self._finalized = True
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()


class _CompactLibrary(codegen.JITCodeLibrary):
    """Loops stay as they are written. Unrolling only costs time where they run once or twice."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.add_function_attribute("optsize")
        super()._optimize_final_module()


class _Pipeline(compiler.Compiler):
    library: ClassVar[type[codegen.JITCodeLibrary]]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class HelperPipeline(_Pipeline):
    library = _HelperLibrary


class CompactPipeline(_Pipeline):
    library = _CompactLibrary


def pipeline(inline: bool, compact: bool) -> Any:
    return HelperPipeline if inline else CompactPipeline if compact else compiler.Compiler
