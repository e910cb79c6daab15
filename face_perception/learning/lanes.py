"""A vector of floats for kernels, which LLVM keeps in the registers of any processor.

Numba vectorises a single loop well. It does not hold a block of sums in registers across a loop,
and that is what makes a convolution fast. Arrays are flat float32, and no index is checked.
"""

from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.extending import intrinsic, models, register_model

_HOST = binding.get_host_cpu_features().flatten()
_FEATURES = _HOST if config.CPU_FEATURES is None else config.CPU_FEATURES
WIDTH = 32 if "+avx512f" in _FEATURES else 16  # two registers of x86, or four of ARM
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_FIRST = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None)  # the first lane, for each lane


class _Lanes(types.Type):
    """Numba's type for the vector."""


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _LANES(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.none(array, types.intp, _LANES), generate


@intrinsic
def repeated(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _FIRST)

    return _LANES(types.float32), generate


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, added: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        product = builder.fmul(values[0], values[1], flags=["contract"])
        return builder.fadd(product, values[2], flags=["contract"])

    return _LANES(_LANES, _LANES, _LANES), generate


@intrinsic
def maximum(_: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return _LANES(_LANES, _LANES), generate
