"""Turns `physics.bc.zst` into machine code, and loads that. It needs only llvmlite."""

import ctypes
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from racereferee.physics.cores.cache import CachedCode

BITCODE = Path(__file__).with_name("physics.bc.zst")
_EXPORT = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
# x86-64's own instructions already do what scripts/core/integers.ll spells out, and save a tenth of
# the step. The first is frozen and not named, so that LLVM can use its vector form.
_X86_CONVERSIONS = """
define i32 @to_i32(double %value) alwaysinline {
  %converted = fptosi double %value to i32
  %whole = freeze i32 %converted
  ret i32 %whole
}
define i64 @to_i64(double %value) alwaysinline {
  %vector = insertelement <2 x double> poison, double %value, i32 0
  %whole = call i64 @llvm.x86.sse2.cvttsd2si64(<2 x double> %vector)
  ret i64 %whole
}
"""


@cache
def _host() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # On some systems LLVM goes by the processor's name alone.
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def host_machine() -> llvm.TargetMachine:
    triple, cpu, features = _host()
    # A constant that lies near the code takes one instruction to load, and not two.
    near = {"reloc": "pic", "codemodel": "small"} if _keeps_data_near() else {}
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu, features, opt=3, jit=True, **near)


def _keeps_data_near() -> bool:
    triple, _, _ = _host()
    return triple.startswith("x86_64") and "linux" in triple


def cached_for_host() -> CachedCode:
    return CachedCode(
        "native",
        BITCODE.read_bytes() + Path(__file__).read_bytes(),
        *_host(),
        str(llvm.llvm_version_info),
    )


def shipped_module() -> llvm.ModuleRef:
    import zstandard

    return llvm.parse_bitcode(zstandard.decompress(BITCODE.read_bytes()))


def optimise(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    """Fit a module to a machine. The IR has no fast-math flag, so no result can change."""
    if machine.triple.startswith("x86_64"):
        module.link_in(llvm.parse_assembly(_X86_CONVERSIONS))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


def load(code: bytes) -> Callable[[str], Any]:
    """Load an object file, and return a function that finds an export by its name."""
    machine, nothing = host_machine(), llvm.parse_assembly("")
    nothing.triple = machine.triple
    # llvmlite's own memory manager puts the code and its data in one block.
    loader = llvm.create_mcjit_compiler(nothing, machine, use_lmm=_keeps_data_near() or None)
    loader.add_object_file(llvm.ObjectFileRef.from_data(code))
    loader.finalize_object()
    return cache(lambda name: _EXPORT(loader.get_function_address(name)))
