"""Vector instructions, which run one rule for a whole pack of cars at once.

LLVM does the vectorising. It is told here that the lanes are independent, which it could not prove,
since every field lies in one array. Nothing here can change a result, only its speed.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from racereferee.physics.v1.kernels.car import LANES
from racereferee.physics.v1.kernels.compiler import compile_as, kernel


def pick(condition: bool, if_true: float, if_false: float) -> float:
    """Choose a value with no branch. Unlike `a if c else b`, it always works out both."""
    return if_true if condition else if_false


def _emit_pick(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kinds = (types.boolean, types.float64, types.float64)
    given = zip(arguments, signature.args, kinds, strict=True)
    return builder.select(*(context.cast(builder, *each) for each in given))


def whole(value: float) -> int:
    """Return `int` of a number within 2**31. Few processors convert vectors to wider integers."""
    return int(value)


def _emit_whole(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    value = context.cast(builder, arguments[0], signature.args[0], types.float64)
    return builder.sext(builder.fptosi(value, ir.IntType(32)), ir.IntType(64))


compile_as(pick, types.float64, (types.Boolean, types.Any, types.Any), _emit_pick)
compile_as(whole, types.int64, (types.Any,), _emit_whole)


def side_by_side(rule: Callable[..., None]) -> Callable[..., None]:
    """Turn `rule(lane, *given)` into a vector loop, `in_lanes(lanes_in_use, given)`.

    Compiled, it runs the lanes that are not in use as well, since they cost nothing. The rule may
    write only its own lane, and may not loop or call a subroutine.
    """
    for_one_lane = kernel(rule)

    def in_lanes(lanes_in_use: int, given: tuple[Any, ...]) -> None:
        for lane in range(lanes_in_use):
            rule(lane, *given)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        typing = context.typing_context
        callee = typing.resolve_value_type(for_one_lane)
        takes = callee.get_call_type(typing, (types.int64, *signature.args[1]), {})
        given = cgutils.unpack_tuple(builder, arguments[1])
        accesses = _Distinct(builder.module)
        with cgutils.for_range(builder, ir.IntType(64)(LANES)) as loop:
            body = builder.block
            context.get_function(callee, takes)(builder, (loop.index, *given))
            last = builder.block
        for instruction in body.instructions:
            if isinstance(instruction, ir.CallInstr):
                instruction.set_metadata("llvm.access.group", accesses)
        last.terminator.set_metadata("llvm.loop", _vector_loop(builder.module, accesses))
        return context.get_dummy_value()

    compile_as(in_lanes, types.none, (types.Integer, types.BaseTuple), emit)
    return in_lanes


class _Distinct(ir.MDValue):  # type: ignore[misc]
    """An LLVM `distinct` metadata node, which llvmlite cannot make by itself."""

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, (), name=str(len(module.metadata)))

    def descr(self, text: list[str]) -> None:
        text.append("distinct ")
        super().descr(text)

    __eq__, __hash__ = object.__eq__, object.__hash__


def _vector_loop(module: ir.Module, independent_accesses: _Distinct) -> _Distinct:
    hints = [
        ["llvm.loop.parallel_accesses", independent_accesses],
        ["llvm.loop.vectorize.width", ir.IntType(32)(LANES)],
        ["llvm.loop.interleave.count", ir.IntType(32)(1)],
        ["llvm.loop.unroll.disable"],
    ]
    loop = _Distinct(module)
    loop.operands = (loop, *map(module.add_metadata, hints))
    return loop
