"""Every core gives the same results."""

import ctypes
import gc
import math
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
import pytest
import wasmtime
import xxhash

from racereferee.physics.cores import machine_code
from racereferee.physics.cores.portable import PortableCore
from scripts import agreement
from scripts.core import webassembly
from scripts.golden.node_core import under_node
from scripts.golden.pins import fault_in, pinned_hashes
from tests.support.scenes import BotRace, Scene


@pytest.mark.parametrize("seed", range(1, 9))
def test_the_cores_agree_on_an_extreme_setup(seed):
    assert agreement.disagreements(seed) == []


def test_a_core_that_differs_in_one_hash_is_noticed(monkeypatch):
    run = PortableCore.run

    def slightly_wrong(core, entry, memory, inputs, hashes, first, end):
        reached = run(core, entry, memory, inputs, hashes, first, end)
        hashes[reached] ^= 1
        return reached

    monkeypatch.setattr(PortableCore, "run", slightly_wrong)
    assert agreement.disagreements(1) == ["seed 1: the portable core differs"]


def test_bots_drive_alike_on_every_core(monkeypatch):
    def inputs_on(core):
        monkeypatch.setenv("REFEREE_CORE", core)
        return BotRace("gt", "formula").go(6)

    interpreted = inputs_on("python")
    assert interpreted[..., 1].any()
    assert (inputs_on("portable") == interpreted).all()
    assert (inputs_on("native") == interpreted).all()


def test_the_golden_races_verify_under_node():
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("REFEREE_NEEDS_NODE") else pytest.skip)("needs `node`")
    with under_node() as core:
        faults = [fault_in(*golden) for golden in pinned_hashes().items()]
    assert set(faults) == {None}
    assert core.calls >= len(faults)


def test_races_on_several_threads_do_not_disturb_each_other():
    def last_hash(_):
        race = BotRace("gt", "gt")
        for _ in range(20):
            race.go(1)
        return race.frame_hash

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(last_hash, range(4))) == {last_hash(0)}


def test_a_races_memory_outlives_its_core():
    memory = Scene().memory
    before = memory.copy()
    gc.collect()
    assert (memory == before).all()


def written_by_hand(name):
    return llvm.parse_assembly(Path(webassembly.__file__).with_name(name).read_text())


def natively(module, name, *types):
    machine = machine_code.host_machine()
    machine_code.optimise(module, machine)
    export = machine_code.load(machine.emit_object(module))
    function = ctypes.cast(export(name), ctypes.CFUNCTYPE(*types))
    function.loader = export
    return function


def test_the_compiled_hash_is_xxh3_at_every_length_around_a_stripe_and_a_block():
    word = ctypes.c_uint64
    xxh3 = natively(written_by_hand("xxh3.ll"), "xxh3", word, ctypes.c_char_p, word, word)
    data = np.random.default_rng(1).bytes(3200)
    for size in range(248, len(data), 8):
        for seed in (0, size, 2**64 - size):
            assert xxh3(data, size, seed) == xxhash.xxh3_64_intdigest(data[:size], seed)


@pytest.mark.parametrize(("bits", "kind"), [(32, ctypes.c_int32), (64, ctypes.c_int64)])
def test_a_float_with_no_integer_converts_to_the_least_on_both_compiled_cores(bits, kind):
    if not shutil.which("wasm-ld"):
        pytest.skip("needs `wasm-ld`")
    limit, store = 2.0 ** (bits - 1), wasmtime.Store()
    caller = f"""
        define i{bits} @convert(double %value) {{
          %whole = call i{bits} @to_i{bits}(double %value)
          ret i{bits} %whole
        }}
    """
    module = llvm.parse_assembly(str(written_by_hand("integers.ll")) + caller)
    translated = wasmtime.Module(store.engine, webassembly.webassembly_of(module))
    portable = wasmtime.Instance(store, translated, []).exports(store)["convert"]
    native = natively(module, "convert", kind, ctypes.c_double)
    fitting = (-0.0, 2.9, -2.9, -limit, math.nextafter(limit, 0), math.nextafter(-limit, 0))
    expected = {value: int(value) for value in fitting}
    expected |= dict.fromkeys((limit, 1e300, -1e300, math.inf, -math.inf, math.nan), -int(limit))
    for value, whole in expected.items():
        assert native(value) == portable(store, value) == whole
