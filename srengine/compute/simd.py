"""The kernel decorator, and short float32 vectors for use inside kernels.

Numba vectorises long loops by itself, but not the seven pixels of a patch row, and it keeps no
running sums in registers. These vectors do both. They take + − * / and `min` and `max`, with each
other and with numbers, and LLVM maps them to whatever the processor has. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import event, types
from numba.extending import intrinsic, models, overload, register_model

from srengine.arrays import Floats
from srengine.compute.kernel_cache import keep_on_disk
from srengine.monitor import announce

Function = TypeVar("Function", bound=Callable[..., Any])

ROW = 8  # lanes of `load_row`, and so the widest patch
STRIP = 16  # lanes of `load_strip`
RUN = 32  # lanes of `load_run`
TAG_BITS = 12


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    fast = {"contract", "reassoc", "nsz", "arcp"}
    compiled = numba.njit(function, nogil=True, fastmath=fast, error_model="numpy")
    keep_on_disk(compiled)
    return cast(Function, compiled)


@kernel
def aligned(length: int) -> Floats:
    """An empty array that starts on a cache line, where loads are twice as fast."""
    spare = np.empty(length + 16, np.float32)
    start = np.intp(spare.ctypes.data) % 64 // 4
    return spare[16 - start : 16 - start + length]


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        announce("Compiling for this computer, once")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


class _Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.machine_type = ir.VectorType(ir.FloatType(), lanes)
        super().__init__(name=f"float32x{lanes}")


register_model(_Vector)(
    lambda manager, vector: models.PrimitiveModel(manager, vector, vector.machine_type)
)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: _Vector) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), vector.machine_type.as_pointer())


def _repeat(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.VectorType(value.type, lanes)(ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), lanes)(None))


def _is_floats(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


def _loader(lanes: int) -> Any:
    vector = _Vector(lanes)

    def load(typing: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, signature, values, vector), align=4)

        return (vector(array, types.intp), emit) if _is_floats(array) else None

    return intrinsic(load)


def _store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, vector), align=4)

    return (types.void(array, types.intp, vector), emit) if _is_floats(array) else None


def _tag(typing: Any, vector: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = ir.VectorType(ir.IntType(32), vector.lanes)
        high = builder.and_(builder.bitcast(values[0], words), words(-1 << TAG_BITS))
        tagged = builder.or_(high, _repeat(builder, values[1], vector.lanes))
        return builder.bitcast(tagged, vector.machine_type)

    return vector(vector, types.int32), emit


def _root(typing: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(vector.machine_type, [vector.machine_type])
        root = builder.module.declare_intrinsic(f"llvm.sqrt.v{vector.lanes}f32", fnty=kind)
        return builder.call(root, values)

    return vector(vector), emit


def _define(function: Callable[..., Any], instruction: Callable[[Any, Any, Any], Any]) -> None:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, _Vector) else right

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = [
                value if kind == vector else _repeat(builder, value, vector.lanes)
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return instruction(builder, *operands)

        return vector(*(kind if kind == vector else types.float32 for kind in (left, right))), emit

    apply = intrinsic(typed)

    def select(left, right):  # type: ignore[no-untyped-def]  # Numba compares the two signatures
        if isinstance(left, _Vector) or isinstance(right, _Vector):
            return lambda left, right: apply(left, right)
        return None

    overload(function)(select)


_INSTRUCTIONS: dict[tuple[Any, ...], Callable[[Any, Any, Any], Any]] = {
    (operator.add, operator.iadd): lambda code, a, b: code.fadd(a, b, flags=("contract",)),
    (operator.sub, operator.isub): lambda code, a, b: code.fsub(a, b, flags=("contract",)),
    (operator.mul, operator.imul): lambda code, a, b: code.fmul(a, b, flags=("contract",)),
    (operator.truediv,): lambda code, a, b: code.fdiv(a, b),
    (min,): lambda code, a, b: code.select(code.fcmp_ordered("<", a, b), a, b),
    (max,): lambda code, a, b: code.select(code.fcmp_ordered(">", a, b), a, b),
}
for _functions, _instruction in _INSTRUCTIONS.items():
    for _function in _functions:
        _define(_function, _instruction)

load_row = _loader(ROW)  # (array, flat index) -> vector
load_strip = _loader(STRIP)
load_run = _loader(RUN)
store = intrinsic(_store)  # (array, flat index, vector)
root = intrinsic(_root)  # vector -> the square root of each lane
tag = intrinsic(_tag)  # (vector, number) -> the vector with the number in each lane's lowest bits
