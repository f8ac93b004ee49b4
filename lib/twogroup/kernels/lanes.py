"""`Lanes`: eight numbers that compiled code treats as one, with vector instructions.

Arithmetic on them goes lane by lane, and a plain number stands for eight copies of it.
The source alone fixes every rounding: a product that is added or subtracted is fused
with that sum, and nothing else is fused or reordered. So a processor with narrower or
wider vectors takes more or fewer instructions to reach the same digits.

Everything here works only inside a compiled function.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typeconv import Conversion

from .compiled import helper

LANES = 8
LN_2 = 0.6931471805599453
TAYLOR = tuple(1 / math.factorial(k) for k in range(12, 0, -1))
type Lanes = Any
type LaneArray = Any
# For a function that neither makes nor returns an array, and so counts no references.
INLINED: Any = {"forceinline": True, "_nrt": False}
inner = helper(**INLINED)

# Callers do not pass an intrinsic's first parameter, which mypy cannot know.
_intrinsic: Callable[[Any], Any] = extending.intrinsic
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)
_ADD, _SUBTRACT = ir.IRBuilder.fadd, ir.IRBuilder.fsub


class _LanesType(types.Type):
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if self == self.unify(context, other) else None

    def unify(self, context: Any, other: Any) -> Any:
        return _lanes if isinstance(other, types.Number | _LanesType) else None


# A product keeps its two factors until it is known whether a sum follows.
_lanes, _product = _LanesType("Lanes"), _LanesType("Product")


@extending.register_model(_LanesType)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        held = _VECTOR if kind == _lanes else ir.ArrayType(_VECTOR, 2)
        super().__init__(manager, kind, held)


def _pick(code: Any, vector: Any, places: list[int]) -> Any:
    mask = ir.VectorType(_INDEX, len(places))(places)
    return code.shuffle_vector(vector, vector, mask)


def _call(code: Any, intrinsic: str, vectors: list[Any]) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(vectors))
    name = f"llvm.{intrinsic}.v{LANES}f64"
    function = cgutils.get_or_insert_function(code.module, kind, name)
    return code.call(function, vectors)


@extending.lower_cast(types.Number, _LanesType)
def _repeat(context: Any, code: Any, kind: Any, _: Any, number: Any) -> Any:
    number = context.cast(code, number, kind, types.float64)
    first = code.insert_element(_VECTOR(None), number, _INDEX(0))
    # The fence stops LLVM from repeating a constant anew in each turn of a loop.
    return _call(code, "arithmetic.fence", [_pick(code, first, [0] * LANES)])


@extending.lower_cast(_LanesType, _LanesType)
def _multiply_out(context: Any, code: Any, kind: Any, _: Any, product: Any) -> Any:
    return code.fmul(*cgutils.unpack_tuple(code, product))


def _define(function: Any, emit: Callable[..., Any], result: Any = _lanes) -> None:
    """Let `function` take two Lanes, or Lanes and a number, as `emit` generates it."""

    def lower(context: Any, code: Any, signature: Any, values: Any) -> Any:
        pairs = list(zip(values, signature.args, strict=True))
        vectors = [context.cast(code, value, kind, _lanes) for value, kind in pairs]
        if emit in (_ADD, _SUBTRACT) and _product in signature.args:
            side = int(signature.args[1] == _product)
            terms = [*cgutils.unpack_tuple(code, values[side]), vectors[1 - side]]
            if emit is _SUBTRACT:  # Negate a factor in c − ab, and c in ab − c.
                terms[side - 1] = code.fneg(terms[side - 1])
            return _call(code, "fma", terms)
        return emit(code, *vectors)

    extending.type_callable(function)(
        lambda _: lambda a, b: result if {a, b} & {_lanes, _product} else None
    )
    extending.lower_builtin(function, _LanesType, _LanesType)(lower)
    extending.lower_builtin(function, _LanesType, types.Number)(lower)
    extending.lower_builtin(function, types.Number, _LanesType)(lower)


def at_least(x: Lanes, bound: Lanes) -> Lanes:
    """Raise `x` to `bound` where it is below it. NaN stays NaN."""


def at_most(x: Lanes, bound: Lanes) -> Lanes:
    """Lower `x` to `bound` where it is above it. NaN stays NaN."""


def if_positive(a: Lanes, x: Lanes) -> Lanes:
    """Return `x` where `a` is positive, and 0 elsewhere."""


def _if_positive(code: Any, a: Any, x: Any) -> Any:
    return code.select(code.fcmp_ordered(">", a, _VECTOR(None)), x, _VECTOR(None))


_define(if_positive, _if_positive)
_define(operator.add, _ADD)
_define(operator.iadd, _ADD)
_define(operator.sub, _SUBTRACT)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.mul, lambda code, *ab: cgutils.pack_array(code, ab), _product)
_define(at_least, lambda code, x, b: code.select(code.fcmp_ordered(">", b, x), b, x))
_define(at_most, lambda code, x, b: code.select(code.fcmp_ordered("<", b, x), b, x))


@_intrinsic
def total(_: Any, x: Any) -> Any:
    """Add up the lanes of `x`, half to half."""

    def lower(context: Any, code: Any, signature: Any, values: Any) -> Any:
        (vector,) = values
        while half := vector.type.count // 2:
            low, high = (list(range(first, first + half)) for first in (0, half))
            vector = code.fadd(_pick(code, vector, low), _pick(code, vector, high))
        return code.extract_element(vector, _INDEX(0))

    return types.float64(_lanes), lower


@_intrinsic
def rounded(_: Any, product: Any) -> Any:
    """Multiply out `product`, so that no sum is fused with it."""
    return _lanes(_lanes), lambda context, code, signature, values: values[0]


@_intrinsic
def with_lane(_: Any, x: Any, lane: Any, number: Any) -> Any:
    """Return `x` with `number` in one of its lanes."""

    def lower(context: Any, code: Any, signature: Any, values: Any) -> Any:
        return code.insert_element(values[0], values[2], values[1])

    return _lanes(_lanes, types.intp, types.float64), lower


@inner
def padded(count: int) -> int:
    return count + -count % LANES


def add_to(array: Any, j: int, x: Lanes) -> None:
    """Add `x` to `array[j]`: lane by lane if that is Lanes, and else their total."""


@extending.overload(add_to, jit_options=INLINED)
def _add_to(array: Any, j: Any, x: Any) -> Any:
    def by_lane(array: Any, j: Any, x: Any) -> Any:
        array[j] += x

    def in_total(array: Any, j: Any, x: Any) -> Any:
        array[j] += total(x)

    return by_lane if array.dtype == _lanes else in_total


@_intrinsic
def as_exponent(_: Any, x: Any) -> Any:
    """Move the lowest 12 bits of each lane to where a float keeps its exponent."""

    def lower(context: Any, code: Any, signature: Any, values: Any) -> Any:
        bits = ir.VectorType(ir.IntType(64), LANES)
        moved = code.shl(code.bitcast(values[0], bits), bits([52] * LANES))
        return code.bitcast(moved, _VECTOR)

    return _lanes(_lanes), lower


@_intrinsic
def in_lanes(_: Any, array: Any) -> Any:
    """View a C-ordered array of floats as Lanes, eight by eight along its last axis."""
    view = types.Array(_lanes, array.ndim, "C", aligned=False)

    def lower(context: Any, code: Any, signature: Any, values: Any) -> Any:
        if context.enable_nrt:  # The view keeps the array alive.
            context.nrt.incref(code, array, values[0])
        old = context.make_array(array)(context, code, values[0])
        new = context.make_array(view)(context, code)
        *shape, last = cgutils.unpack_tuple(code, old.shape)
        *strides, _ = cgutils.unpack_tuple(code, old.strides)
        context.populate_array(
            new,
            data=code.bitcast(old.data, new.data.type),
            shape=[*shape, code.udiv(last, last.type(LANES))],
            strides=[*strides, last.type(8 * LANES)],
            itemsize=8 * LANES,
            meminfo=old.meminfo,
        )
        return new._getvalue()

    return (view(array), lower) if array.layout == "C" else None


class _AlongType(types.SimpleIteratorType):
    pass


@extending.register_model(_AlongType)
class _AlongModel(extending.models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        members = [("next", types.EphemeralPointer(types.intp)), ("end", types.intp)]
        super().__init__(manager, kind, members)


@_intrinsic
def along(_: Any, array: Any) -> Any:
    """Count as `range(len(array))` does, in a loop that LLVM leaves as it is written.

    Unrolling loops as short as ours makes them slower, both to compile and to run.
    """

    def lower(context: Any, code: Any, signature: Any, values: Any) -> Any:
        counter = context.make_helper(code, signature.return_type)
        shape = context.make_array(array)(context, code, values[0]).shape
        counter.end = code.extract_value(shape, 0)
        counter.next = cgutils.alloca_once_value(code, counter.end.type(0))
        return counter._getvalue()

    return _AlongType("Along", types.intp)(array), lower


@extending.lower_builtin("iternext", _AlongType)
@iternext_impl(RefType.UNTRACKED)
def _count(context: Any, code: Any, signature: Any, values: Any, result: Any) -> None:
    counter = context.make_helper(code, signature.args[0], values[0])
    index = code.load(counter.next)
    result.set_valid(code.icmp_signed("<", index, counter.end))
    result.yield_(index)
    with code.if_then(result.is_valid()):
        code.store(code.add(index, index.type(1), flags=["nsw"]), counter.next)
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", True)
        code.call(nothing, [], attrs=["convergent", "nounwind"])  # Not to be copied.


@inner
def logistic(x: Lanes) -> Lanes:
    """Return 1/(1 + e⁻ˣ), to 10 digits.

    Write e⁻ˣ = 2ᵏ/eʳ with |r| ≤ ½ ln 2, and eʳ as (even + odd)/(even − odd). These are
    the best such cubics among those that are exact at both ends, and so leave no jump.
    """
    x = at_most(at_least(x, -40.0), 40.0)
    # Adding 2⁵² rounds to k, and leaves the exponent of 2ᵏ in the lowest bits.
    shifted = (2.0**52 + 1023) + x * (-1 / LN_2)
    r = x + (shifted - (2.0**52 + 1023)) * LN_2
    even = r * r + 10.002646195226118
    odd = r * (4.16886517472414 + 0.08322376856053708 * even)
    return (even + odd) / (even + odd + as_exponent(shifted) * (even - odd))


@inner
def minus_log(y: Lanes) -> Lanes:
    """Return −ln y for ½ ≤ y ≤ 1, as 2(x + x³/3 + …) with x = (1 − y)/(1 + y)."""
    x, series = (1 - y) / (1 + y), 0.0
    for power in range(21, 0, -2):
        series = 2 / power + x * x * series
    return x * series


@inner
def expm1(x: Lanes) -> Lanes:
    """Return eˣ − 1 = 2ᵏ(eʳ − 1) + 2ᵏ − 1, with k and r as in `logistic`."""
    shifted = (2.0**52 + 1023) + x * (1 / LN_2)
    r, series = x - (shifted - (2.0**52 + 1023)) * LN_2, 0.0
    for coefficient in TAYLOR:
        series = coefficient + r * series
    return as_exponent(shifted) * (r * series) + (as_exponent(shifted) - 1)
