"""Lowers the kernels to one module of LLVM IR that names no processor. numba optimises nothing."""

import inspect
import re
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import codegen
from numba.core.registry import cpu_target
from numba.np.arrayobj import populate_array

from racereferee.physics.block import HashArray, InputArray
from racereferee.physics.v1.kernels.compiled import ENTRY_POINTS, AnyFunction
from racereferee.physics.v1.kernels.records import Memory
from scripts.core.intrinsics import WORD, call_kernel, teach_numba

_MODULES_WITH_ENTRY_POINTS = ("v1.kernels.step", "bots.driving", "bots.attempt")
_TYPES = {
    int: types.int64,
    Memory: types.float64[::1],
    InputArray: types.uint8[:, :, ::1],
    HashArray: types.uint64[::1],
}
_TARGET = re.compile(r"^target (triple|datalayout) = .*$", re.MULTILINE)
_C_FUNCTION = re.compile(r'@"(floor|sqrt)"')
_CONVERSION = re.compile(r"= fptosi double (\S+) to (i32|i64)$", re.MULTILINE)


class _Collector(codegen.JITCodeLibrary):
    """Keeps the IR that numba would optimise and compile, which is most of numba's work."""

    modules: ClassVar[list[str]] = []

    def add_ir_module(self, ir_module: ir.Module) -> None:
        self.modules.append(str(ir_module))

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        return 0


def lower_kernels() -> llvm.ModuleRef:
    """Return every entry point and all that it calls. It leaves numba unfit for other use."""
    for name in _MODULES_WITH_ENTRY_POINTS:
        import_module(f"racereferee.physics.{name}")
    teach_numba()
    context = cpu_target.target_context
    context.refresh()
    codegen.JITCPUCodegen._library_class = _Collector  # noqa: SLF001
    codegen.JITCPUCodegen.set_env = lambda *_: None
    exports = context.codegen().create_library("exports")
    with context.push_code_library(exports):
        for entry in ENTRY_POINTS:
            exports.add_ir_module(_export(context, entry))

    by_hand = [Path(__file__).with_name(name).read_text() for name in ("integers.ll", "xxh3.ll")]
    module = llvm.parse_assembly("")
    for text in (*map(_portable, _Collector.modules), *by_hand):
        module.link_in(llvm.parse_assembly(text))
    return _tidied(module)


def _export(context: Any, entry: AnyFunction) -> ir.Module:
    """Wrap an entry point in the convention that `physics/cores/calls.py` describes."""
    module = context.create_module(entry.__name__)
    kind = ir.FunctionType(ir.VoidType(), [WORD.as_pointer()])
    function = ir.Function(module, kind, entry.__name__)
    builder, (call,) = ir.IRBuilder(function.append_basic_block()), function.args
    words = (builder.load(builder.gep(call, [WORD(at)])) for at in count())
    takes = [_TYPES[one.annotation] for one in inspect.signature(entry).parameters.values()]
    given = [_argument(context, builder, one, words) for one in takes]
    # numba's calls pass a status up, so they need a caller in its own convention.
    inner = ir.Function(module, context.call_conv.get_function_type(types.int64, takes), "inner")
    inner.linkage = "internal"
    inside = ir.IRBuilder(inner.append_basic_block())
    passed = context.call_conv.decode_arguments(inside, takes, inner)
    context.call_conv.return_value(inside, call_kernel(context, inside, entry, takes, passed))
    _, result = context.call_conv.call_function(builder, inner, types.int64, takes, given)
    builder.store(result, call)
    builder.ret_void()
    return module


def _argument(context: Any, builder: ir.IRBuilder, kind: Any, words: Any) -> Any:
    if not isinstance(kind, types.Array):
        return next(words)
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(next(words), array.data.type)
    shape, strides = [next(words) for _ in range(kind.ndim)], [WORD(kind.dtype.bitwidth // 8)]
    for size in shape[:0:-1]:
        strides.insert(0, builder.mul(size, strides[0]))
    populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()  # noqa: SLF001


def _portable(text: str) -> str:
    """Drop the target and the C library, and convert to integers as `integers.ll` does."""
    text = _C_FUNCTION.sub(r'@"llvm.\1.f64"', _TARGET.sub("", text))
    text = _CONVERSION.sub(r"= call \2 @to_\2(double \1)", text)
    if found := re.search(r".* fpto[su]i .*", text):
        raise SystemExit(f"this conversion is undefined when out of range: {found[0]}")
    return f"{text}\ndeclare i32 @to_i32(double)\ndeclare i64 @to_i64(double)\n"


def _tidied(module: llvm.ModuleRef) -> llvm.ModuleRef:
    """Keep only what the entry points need, in a form that is still fit for any processor."""
    exported = {entry.__name__ for entry in ENTRY_POINTS}
    for value in (*module.functions, *module.global_variables):
        replaceable = value.linkage == llvm.Linkage.linkonce_odr
        if not (value.is_declaration or replaceable or value.name in exported):
            value.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_sroa_pass()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_aggressive_dce_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_strip_dead_prototype_pass()
    passes.add_strip_symbols_pass()
    # The passes ask a machine what is cheap. Always the same one, so that all hosts agree.
    llvm.initialize_all_targets()
    machine = llvm.Target.from_triple("x86_64-unknown-linux-gnu").create_target_machine()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(0)))
    module.verify()
    return module
