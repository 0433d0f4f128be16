"""A vector of single-precision numbers for numba, with one lane for each mask of a population.

The vectors are plain LLVM IR, which LLVM lowers to SSE, AVX or NEON. Every operation is one
correctly rounded IEEE operation on each lane, never fused or reordered. So a lane's result is the
same on every processor, whatever the other lanes hold.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16  # one cache line. With fewer a row's fixed costs rule; with more, too many lanes idle.
FETCH_AHEAD = 24  # turns of a short loop, which take about as long as one read from memory
MANTISSA_BITS = 23

FLOAT, INT = ir.FloatType(), ir.IntType(32)
VECTOR, INTEGERS = ir.VectorType(FLOAT, LANES), ir.VectorType(INT, LANES)

# Untyped, because numba passes the first argument of an intrinsic and its callers do not.
intrinsic: Any = extending.intrinsic


class Lanes(types.Type):
    """The numba type of a vector."""


lanes = Lanes("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


def aligned_zeros(*shape: int) -> np.ndarray:
    """Single-precision zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    spare = np.zeros(size + LANES, dtype=np.float32)
    offset = -spare.ctypes.data // spare.itemsize % LANES
    return spare[offset : offset + size].reshape(shape)


def _repeat(builder: Any, number: Any, count: int) -> Any:
    """IR for `count` copies of a number."""
    single = builder.insert_element(ir.VectorType(number.type, 1)(None), number, INT(0))
    return builder.shuffle_vector(single, single, ir.VectorType(INT, count)(None))


def _operands(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments as vectors: a number stands for itself in every lane."""
    return [
        value
        if kind == lanes
        else _repeat(builder, context.cast(builder, value, kind, types.float32), LANES)
        for value, kind in zip(arguments, signature.args, strict=True)
    ]


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """IR for the address of `array[index]`, these being the first two arguments."""
    kind, index_kind = signature.args[:2]
    array = context.make_array(kind)(context, builder, arguments[0])
    parts = [(arguments[1], index_kind)]
    if isinstance(index_kind, types.BaseTuple):
        kinds = signature.args[1].types
        parts = list(zip(cgutils.unpack_tuple(builder, arguments[1]), kinds, strict=True))
    index = [context.cast(builder, *part, types.intp) for part in parts]
    index += [index[0].type(0)] * (kind.ndim - len(index))
    return cgutils.get_item_pointer(context, builder, kind, array, index)


def _vector_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The same for an array of vectors. In a plain list of them, the stride is a constant."""
    kind, index_kind = signature.args[:2]
    if kind.ndim > 2 or kind.layout != "C":
        address = _address(context, builder, signature, arguments)
        return builder.bitcast(address, VECTOR.as_pointer())
    data = context.make_array(kind)(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], index_kind, types.intp)
    return builder.gep(builder.bitcast(data, VECTOR.as_pointer()), [index])


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]` as a vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_vector_address(context, builder, signature, arguments), align=4)

    return lanes(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """`array[index] = vector`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _vector_address(context, builder, signature, arguments)
        builder.store(arguments[2], address, align=4)

    return types.void(array, index, lanes), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Ask for the cache line `column` items past the start of `array[row]`; never faults."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if array == types.none:
            return
        address = builder.gep(_address(context, builder, signature, arguments), [arguments[2]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT, INT, INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep_close, data = INT(0), INT(3), INT(1)
        builder.call(
            function, [builder.bitcast(address, cgutils.voidptr_t), read, keep_close, data]
        )

    return types.void(array, row, types.intp), generate


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """A number in every lane."""
    return lanes(number), lambda *call: _operands(*call)[0]


@intrinsic
def if_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then if left < right else otherwise`, lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, yes, no = _operands(context, builder, signature, arguments)
        return builder.select(builder.fcmp_ordered("<", a, b), yes, no)

    return lanes(left, right, then, otherwise), generate


@intrinsic
def where_bit(_: Any, bits: Any, value: Any) -> Any:
    """`value` in the lanes whose bit is set, and zero in the others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        own_bit = INTEGERS([1 << lane for lane in range(LANES)])
        picked = builder.and_(_repeat(builder, arguments[0], LANES), own_bit)
        is_set = builder.icmp_unsigned("==", picked, own_bit)
        return builder.select(is_set, arguments[1], VECTOR(None))

    return lanes(types.uint32, lanes), generate


@intrinsic
def any_nonzero(_: Any, vector: Any) -> Any:
    """Whether any lane is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_unordered("!=", arguments[0], VECTOR(None))
        bits = builder.bitcast(flags, ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(lanes), generate


@intrinsic
def low_bits_as_exponent(_: Any, vector: Any) -> Any:
    """The numbers whose exponent field is the last nine bits of each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], INTEGERS)
        return builder.bitcast(builder.shl(bits, INTEGERS([MANTISSA_BITS] * LANES)), VECTOR)

    return lanes(lanes), generate


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """Make an arithmetic operator work between vectors, and between a vector and a number."""

    @type_callable(symbol)
    def _result(_: Any) -> Any:
        return lambda left, right: lanes if lanes in (left, right) else None

    @lower_builtin(symbol, Lanes, Lanes)
    @lower_builtin(symbol, Lanes, types.Number)
    @lower_builtin(symbol, types.Number, Lanes)
    def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*_operands(context, builder, signature, arguments))


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
