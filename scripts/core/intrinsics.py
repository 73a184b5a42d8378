"""Teaches numba the kernels, and the few functions that it cannot compile from their source."""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    lower_builtin,
    lower_cast,
    models,
    overload,
    register_model,
    type_callable,
)

from racereferee.physics.v1.kernels.car import LANES
from racereferee.physics.v1.kernels.compiled import BODIES, AnyFunction, Body
from racereferee.physics.v1.kernels.frame_hash import xxh3
from racereferee.physics.v1.kernels.lanes import VECTOR_LOOPS, any_lane, pick, whole
from racereferee.physics.v1.kernels.records import CELL_BYTES, LOCATORS, OPENERS, Record

WORD = ir.IntType(64)
# Kernels allocate nothing and guard their own divisions, so neither needs checking at run time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def teach_numba() -> None:
    """Register every kernel that has been imported."""
    for function, body in BODIES.items():
        _compile_from(function, body)
    for function, kind in LOCATORS.items():
        _compile_as(function, _Layout(kind), (types.Record, types.Integer), _emit_locate)
    for function, kind in OPENERS.items():
        _compile_as(function, _Layout(kind), (types.Array,), _emit_open)
    for loop, rule in VECTOR_LOOPS.items():
        emit = functools.partial(_emit_vector_loop, rule)
        _compile_as(loop, types.none, (types.Integer, types.BaseTuple), emit)
    _compile_as(pick, types.float64, (types.Boolean, types.Any, types.Any), _emit_pick)
    _compile_as(whole, types.int64, (types.Any,), _emit_whole)
    _compile_as(any_lane, types.boolean, (types.Record,), _emit_any_lane)
    _compile_as(xxh3, types.uint64, (types.Record, types.Integer, types.Integer), _emit_xxh3)


def call_kernel(context: Any, builder: Any, kernel: AnyFunction, takes: Any, given: Any) -> Any:
    """Emit a call of a kernel, with values `given` of the numba types that it `takes`."""
    callee = context.typing_context.resolve_value_type(kernel)
    signature = callee.get_call_type(context.typing_context, tuple(takes), {})
    return context.get_function(callee, signature)(builder, tuple(given))


def _compile_from(function: AnyFunction, body: Body) -> None:
    options = _OPTIONS | {"forceinline": body.inlined}
    overload(function, jit_options=options, strict=False)(lambda *_, **__: body.source)


def _compile_as(function: AnyFunction, returns: Any, takes: Any, emit: Callable[..., Any]) -> None:
    """In compiled code, replace each call of `function` with what `emit` builds."""

    @functools.wraps(function)
    def typer(*_arguments: Any) -> Any:
        return returns

    type_callable(function)(lambda _context: typer)
    lower_builtin(function, *takes)(emit)


@lower_cast(types.IntEnumMember, types.Float)
def _enum_to_float(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """Let kernels store enums in cells and compare them with cells, which are all floats."""
    return context.cast(builder, value, source.dtype, target)


class _Layout(types.Record):
    """A record's numba type. It has a short name, because numba's long one slows the compile."""

    def __init__(self, kind: type[Record]) -> None:
        step = kind.STRIDE * CELL_BYTES
        fields = [
            (name, {"type": types.float64, "offset": index * step})
            for index, name in enumerate(kind.FIELDS)
        ]
        super().__init__(fields, size=len(fields) * step, aligned=True)
        self.name = f"Record({kind.__module__}.{kind.__name__})"

    def __repr__(self) -> str:
        return self.name


register_model(_Layout)(models.RecordModel)


def _emit_locate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    first_cell = builder.bitcast(arguments[0], ir.DoubleType().as_pointer())
    cells = context.cast(builder, arguments[1], signature.args[1], types.int64)
    cell = builder.gep(first_cell, [cells], inbounds=True)
    return builder.bitcast(cell, context.get_value_type(signature.return_type))


def _emit_open(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(array.data, context.get_value_type(signature.return_type))


def _emit_pick(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kinds = (types.boolean, types.float64, types.float64)
    given = zip(arguments, signature.args, kinds, strict=True)
    return builder.select(*(context.cast(builder, *each) for each in given))


def _emit_whole(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    value = context.cast(builder, arguments[0], signature.args[0], types.float64)
    return builder.sext(builder.fptosi(value, ir.IntType(32)), WORD)


def _emit_any_lane(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    kind, bits = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(LANES)
    lanes = builder.load(builder.bitcast(arguments[0], kind.as_pointer()), align=CELL_BYTES)
    marks = builder.fcmp_unordered("!=", lanes, ir.Constant(kind, None))
    return builder.icmp_unsigned("!=", builder.bitcast(marks, bits), bits(0))


def _emit_xxh3(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    first, cells, seed = arguments
    kind = ir.FunctionType(WORD, [cgutils.voidptr_t, WORD, WORD])
    function = cgutils.get_or_insert_function(builder.module, kind, "xxh3")
    cells = context.cast(builder, cells, signature.args[1], types.int64)
    size = builder.mul(cells, WORD(CELL_BYTES))
    return builder.call(function, [builder.bitcast(first, cgutils.voidptr_t), size, seed])


def _emit_vector_loop(
    rule: AnyFunction, context: Any, builder: Any, signature: Any, arguments: Any
) -> Any:
    """Tell LLVM that the lanes are independent. It cannot prove so, as all share one array."""
    given = cgutils.unpack_tuple(builder, arguments[1])
    accesses = _Distinct(builder.module)
    with cgutils.for_range(builder, WORD(LANES)) as loop:
        body = builder.block
        call_kernel(context, builder, rule, (types.int64, *signature.args[1]), (loop.index, *given))
        last = builder.block
    for instruction in body.instructions:
        if isinstance(instruction, ir.CallInstr):
            instruction.set_metadata("llvm.access.group", accesses)
    last.terminator.set_metadata("llvm.loop", _loop_hints(builder.module, accesses))
    return context.get_dummy_value()


class _Distinct(ir.MDValue):
    """An LLVM `distinct` metadata node, which llvmlite cannot make by itself."""

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, (), name=str(len(module.metadata)))

    def descr(self, text: list[str]) -> None:
        text.append("distinct ")
        super().descr(text)

    __eq__, __hash__ = object.__eq__, object.__hash__


def _loop_hints(module: ir.Module, independent_accesses: _Distinct) -> _Distinct:
    hints = [
        ["llvm.loop.parallel_accesses", independent_accesses],
        ["llvm.loop.vectorize.width", ir.IntType(32)(LANES)],
        ["llvm.loop.interleave.count", ir.IntType(32)(1)],
        ["llvm.loop.unroll.disable"],
    ]
    loop = _Distinct(module)
    loop.operands = (loop, *map(module.add_metadata, hints))
    return loop
