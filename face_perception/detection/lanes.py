"""One stump's rough vote for a group of neighbouring windows, in one step.

Numba does not vectorise a loop this short, so it is written in LLVM's generic vectors, which
compile for any processor. Numba's cache does not notice an edit here: delete `__pycache__`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16
_SHORTS, _INTS = (ir.VectorType(ir.IntType(bits), LANES) for bits in (16, 32))


@intrinsic
def add_rough_vote(
    _: Any, sums: Any, corners: Any, weight: Any, rough: Any, halves: Any, votes: Any, first: Any
) -> Any:
    """Add to `votes[first : first + LANES]`.

    `corners` is a tuple of eight or twelve offsets, and `rough` a tuple of a rough stump's values.
    """
    signature = types.void(sums, corners, weight, rough, halves, votes, types.uint64)
    return signature, _generate


def _generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
    _, corners, weight, rough, _, _, first = values
    sums, halves, votes = (
        context.make_array(signature.args[k])(context, builder, values[k]).data for k in (0, 4, 5)
    )

    def group_in(array: Any) -> Any:
        lanes = ir.VectorType(array.type.pointee, LANES)
        return builder.bitcast(builder.gep(array, [first]), lanes.as_pointer())

    def load(array: Any) -> Any:
        return builder.load(group_in(array), align=1)

    def box_sum(offsets: list[Any]) -> Any:
        a, b, c, d = (load(builder.gep(sums, [builder.zext(at, first.type)])) for at in offsets)
        return builder.sub(builder.add(a, d), builder.add(b, c))

    offsets = cgutils.unpack_tuple(builder, corners)
    part = box_sum(offsets[4:8])
    if offsets[8:]:
        part = builder.add(part, box_sum(offsets[8:]))
    weighted = builder.mul(part, _in_every_lane(builder, weight, part.type))
    feature = builder.sub(weighted, box_sum(offsets[:4]))

    threshold, allowance, below, above = (
        _in_every_lane(builder, value, _SHORTS) for value in cgutils.unpack_tuple(builder, rough)
    )
    product = builder.mul(builder.sext(threshold, _INTS), builder.sext(load(halves), _INTS))
    limit = builder.add(builder.trunc(builder.lshr(product, _INTS(16)), _SHORTS), allowance)
    is_below = builder.icmp_signed("<", feature, builder.sext(limit, feature.type))
    vote = builder.select(is_below, below, above)
    builder.store(builder.add(load(votes), vote), group_in(votes), align=1)


def _in_every_lane(builder: Any, value: Any, vector: Any) -> Any:
    narrow = builder.trunc(value, vector.element)
    one = builder.insert_element(vector(ir.Undefined), narrow, cgutils.int32_t(0))
    return builder.shuffle_vector(one, one, _INTS(None))
