"""Teaches Numba the types and functions of `lanes`, as LLVM's portable vector instructions."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models, register_default
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global

from workbench.core import lanes
from workbench.core.lanes import WIDTH

_DOUBLE, _INT, _INDEX = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
_DOUBLES, _INTS = ir.VectorType(_DOUBLE, WIDTH), ir.VectorType(_INT, WIDTH)
_BITS, _INDICES = ir.VectorType(ir.IntType(1), WIDTH), ir.VectorType(_INDEX, WIDTH)
_SUFFIX = f"v{WIDTH}f64"
_WHOLE = 2.0**52  # a float of this size holds a whole number in its low bits


class VectorType(types.Type):
    pass


LANES, MASK = VectorType("lanes"), VectorType("lane_mask")


@register_default(VectorType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, _DOUBLES if kind == LANES else _BITS)


def _define(function: Any, result: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """`result` maps the arguments' types to the result's, or to None where they do not apply."""

    class Typing(AbstractTemplate):
        key = function

        def generic(self, args: Any, _: Any) -> Any:
            kind = result(*args)
            return None if kind is None else kind(*args)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = emit(_Emitter(context, builder), *zip(args, signature.args, strict=True))
        return context.get_dummy_value() if signature.return_type == types.none else value

    infer_global(function)(Typing)
    if function.__module__ == lanes.__name__:
        lower_builtin(function, types.VarArg(types.Any))(lower)
    elif function in (abs, operator.neg):
        lower_builtin(function, VectorType)(lower)
    else:
        for pair in (
            (VectorType, VectorType),
            (VectorType, types.Number),
            (types.Number, VectorType),
        ):
            lower_builtin(function, *pair)(lower)


class _WholeStore(ir.StoreInstr):
    """A volatile store. LLVM would mask out unchanged lanes, and the next load would stall."""

    def descr(self, parts: list[str]) -> None:
        super().descr(parts)
        parts[-1] = parts[-1].replace("store", "store volatile", 1)


class _Emitter:
    """Writes instructions. An argument is a pair of an LLVM value and its Numba type."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.b = context, builder

    def floats(self, argument: Any, wide: bool = True) -> Any:
        value, kind = argument
        if kind == LANES:
            return value
        value = self.context.cast(self.b, value, kind, types.float64)
        return self.repeat(value) if wide else value

    def repeat(self, value: Any) -> Any:
        one = self.b.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _INDEX(0))
        return self.shuffle(one, [0] * WIDTH)

    def shuffle(self, values: Any, order: list[int]) -> Any:
        return self.b.shuffle_vector(values, values, _INDICES(order))

    def call(self, name: str, result: Any, *args: Any) -> Any:
        kind = ir.FunctionType(result, [arg.type for arg in args])
        return self.b.call(cgutils.get_or_insert_function(self.b.module, kind, name), args)

    def place(self, array: Any, at: Any) -> tuple[Any, Any]:
        """The address of an element, and the number of elements from there on."""
        if array[1].ndim != 1 or array[1].layout != "C":
            raise TypeError(f"Lanes need a contiguous row, not {array[1]}.")
        parts = self.context.make_array(array[1])(self.context, self.b, array[0])
        offset = self.context.cast(self.b, *at, types.int64)
        return self.b.gep(parts.data, [offset]), self.b.sub(parts.nitems, offset)

    def address(self, array: Any, at: Any, kind: Any = _DOUBLES) -> Any:
        """Where eight elements start. Where Numba checks bounds, this does too."""
        start, left = self.place(array, at)
        if self.context.enable_boundscheck:
            cgutils.do_boundscheck(self.context, self.b, _INT(WIDTH - 1), left)
        return self.b.bitcast(start, kind.as_pointer())

    def store(self, array: Any, at: Any, values: Any) -> None:
        values = self.floats(values)
        if array[1].dtype == types.uint32:
            values = self.b.fptosi(values, _INDICES)
        address = self.address(array, at, values.type)
        self.b.store(values, address, align=4).__class__ = _WholeStore

    def within(self, array: Any, at: Any) -> tuple[Any, Any, Any]:
        start, left = self.place(array, at)
        mask = self.b.icmp_signed("<", _INTS(list(range(WIDTH))), self.repeat(left))
        return self.b.bitcast(start, _DOUBLES.as_pointer()), _INDEX(8), mask

    def load_within(self, array: Any, at: Any) -> Any:
        name = f"llvm.masked.load.{_SUFFIX}.p0"
        return self.call(name, _DOUBLES, *self.within(array, at), _DOUBLES(None))

    def store_within(self, array: Any, at: Any, values: Any) -> None:
        name = f"llvm.masked.store.{_SUFFIX}.p0"
        self.call(name, ir.VoidType(), self.floats(values), *self.within(array, at))

    def each(self, name: str, values: Any) -> Any:
        return self.call(f"llvm.{name}.{_SUFFIX}", _DOUBLES, self.floats(values))

    def gather(self, array: Any, indices: Any, at: Any) -> Any:
        start, values = self.address(indices, at, _INDEX), _DOUBLES(None)
        for lane in range(WIDTH):
            index = self.b.load(self.b.gep(start, [_INDEX(lane)]))
            value = self.b.load(self.place(array, (index, indices[1].dtype))[0])
            values = self.b.insert_element(values, value, _INDEX(lane))
        return values

    def where(self, mask: Any, chosen: Any, other: Any) -> Any:
        wide = _widest(mask[1], chosen[1], other[1]) == LANES
        return self.b.select(mask[0], self.floats(chosen, wide), self.floats(other, wide))

    def reduce(self, argument: Any, combine: Callable[[Any, Any], Any]) -> Any:
        values, step = argument[0], WIDTH
        while step := step // 2:
            values = combine(values, self.shuffle(values, [k ^ step for k in range(WIDTH)]))
        return self.b.extract_element(values, _INDEX(0))

    def larger(self, x: Any, y: Any) -> Any:
        return self.b.select(self.b.fcmp_ordered(">", x, y), x, y)

    def running(self, argument: Any) -> Any:
        values, step = argument[0], WIDTH
        while step := step // 2:
            order = _INDICES([WIDTH + k - step for k in range(WIDTH)])
            values = self.b.fadd(values, self.b.shuffle_vector(_DOUBLES(None), values, order))
        return values

    def prefetch(self, array: Any, at: Any) -> None:
        address = self.b.bitcast(self.place(array, at)[0], cgutils.voidptr_t)
        read, nearest_cache, data = _INDEX(0), _INDEX(3), _INDEX(1)
        self.call("llvm.prefetch.p0", ir.VoidType(), address, read, nearest_cache, data)

    def bits(self, mask: Any) -> Any:
        return self.b.zext(self.b.bitcast(mask[0], ir.IntType(WIDTH)), _INT)

    def first(self, mask: Any) -> Any:
        return self.b.cttz(self.b.or_(self.bits(mask), _INT(1 << WIDTH)), cgutils.true_bit)

    def rewrite(self, value: Any, shift: int, keep: int, sets: int) -> Any:
        """Shift the bits of floats to the left (or right), keep some, and set others."""
        bits = self.b.bitcast(value, _INT if value.type == _DOUBLE else _INTS)
        bits = (self.b.shl if shift > 0 else self.b.lshr)(bits, bits.type(abs(shift)))
        bits = self.b.or_(self.b.and_(bits, bits.type(keep)), bits.type(sets))
        return self.b.bitcast(bits, value.type)

    def exponent(self, argument: Any) -> Any:
        value = self.floats(argument, False)
        wide = value.type == _DOUBLES
        bits = self.b.bitcast(self.rewrite(value, -52, 2047, 0), _INTS if wide else _INT)
        biased = self.b.trunc(bits, _INDICES if wide else _INDEX)
        return self.b.sitofp(self.b.sub(biased, biased.type(1023)), value.type)

    def power_of_two(self, argument: Any) -> Any:
        whole = self.floats(argument, False)
        return self.rewrite(self.b.fadd(whole, whole.type(_WHOLE + 1023)), 52, -1, 0)


def _widest(*kinds: Any) -> Any:
    return LANES if LANES in kinds or MASK in kinds else types.float64


def _always(kind: Any) -> Callable[..., Any]:
    return lambda *_: kind


def _with_lanes(kind: Any) -> Callable[..., Any]:
    return lambda *kinds: kind if LANES in kinds else None


def _of_masks(*kinds: Any) -> Any:
    return MASK if kinds == (MASK, MASK) else None


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda e, x, y: getattr(e.b, name)(e.floats(x), e.floats(y), flags=["contract"])


def _comparison(sign: str) -> Callable[..., Any]:
    compare = "fcmp_unordered" if sign == "!=" else "fcmp_ordered"
    return lambda e, x, y: getattr(e.b, compare)(sign, e.floats(x), e.floats(y))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _form in (_name, f"i{_name}"):
        _define(getattr(operator, _form), _with_lanes(LANES), _arithmetic(_instruction))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), _with_lanes(MASK), _comparison(_sign))

_FUNCTIONS: list[tuple[Any, Callable[..., Any], Callable[..., Any]]] = [
    (operator.and_, _of_masks, lambda e, x, y: e.b.and_(x[0], y[0])),
    (operator.neg, _with_lanes(LANES), lambda e, x: e.b.fneg(x[0])),
    (abs, _with_lanes(LANES), lambda e, x: e.each("fabs", x)),
    (lanes.sqrt, _always(LANES), lambda e, x: e.each("sqrt", x)),
    (lanes.full, _always(LANES), _Emitter.floats),
    (lanes.positions, _always(LANES), lambda e: _DOUBLES([float(k) for k in range(WIDTH)])),
    (lanes.load, _always(LANES), lambda e, a, at: e.b.load(e.address(a, at), align=8)),
    (lanes.store, _always(types.none), _Emitter.store),
    (lanes.load_within, _always(LANES), _Emitter.load_within),
    (lanes.store_within, _always(types.none), _Emitter.store_within),
    (lanes.gather, _always(LANES), _Emitter.gather),
    (lanes.where, _widest, _Emitter.where),
    (lanes.exponent, _widest, _Emitter.exponent),
    (lanes.mantissa, _widest, lambda e, x: e.rewrite(e.floats(x, False), 0, 2**52 - 1, 1023 << 52)),
    (lanes.power_of_two, _widest, _Emitter.power_of_two),
    (lanes.total, _always(types.float64), lambda e, x: e.reduce(x, e.b.fadd)),
    (lanes.highest, _always(types.float64), lambda e, x: e.reduce(x, e.larger)),
    (lanes.running, _always(LANES), _Emitter.running),
    (lanes.prefetch, _always(types.none), _Emitter.prefetch),
    (lanes.count, _always(types.int64), lambda e, x: e.b.ctpop(e.bits(x))),
    (lanes.first, _always(types.int64), _Emitter.first),
]
for _definition in _FUNCTIONS:
    _define(*_definition)
