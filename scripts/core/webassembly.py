"""Makes the WebAssembly module from the kernels' IR."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import llvmlite.binding as llvm

from racereferee.physics.cores.machine_code import optimise
from racereferee.physics.v1.kernels.car import LANES

_FEATURES = "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext"
_WIDTH = '!"llvm.loop.vectorize.width", i32 '


def webassembly_of(module: llvm.ModuleRef) -> bytes:
    """Return a module that imports nothing, and exports its memory and the entry points."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple("wasm32-unknown-unknown")
    machine = target.create_target_machine("mvp", _FEATURES, opt=3, codemodel="default")
    # Its vectors hold two numbers. A wider loop is only more code for wasmtime to translate.
    module = llvm.parse_assembly(str(module).replace(f"{_WIDTH}{LANES}", f"{_WIDTH}2"))
    optimise(module, machine)
    defined = (one for one in module.functions if not one.is_declaration)
    exports = [f"--export={one.name}" for one in defined if one.linkage == llvm.Linkage.external]
    module.link_in(llvm.parse_assembly(Path(__file__).with_name("wide_product.ll").read_text()))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "physics.o").write_bytes(machine.emit_object(module))
        options = ("--no-entry", "--strip-all", "--stack-first", *exports)
        subprocess.run([linker(), *options, "physics.o", "-o", "out"], cwd=folder, check=True)
        return Path(folder, "out").read_bytes()


def linker() -> str:
    if found := shutil.which("wasm-ld"):
        return found
    raise SystemExit("wasm-ld is missing. It comes with LLVM's lld: on Debian, apt install lld.")
