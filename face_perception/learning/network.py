"""Runs a small convolutional network in one kernel, so any thread may run it without Python's lock.

A feature map is float32, rows x columns x channels. Inside the kernel it has a border of zeros,
and its channels are filled up to whole vectors.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from face_perception.imaging.arrays import Array
from face_perception.learning.lanes import WIDTH, load, maximum, multiply_add, repeated, store
from face_perception.runtime.kernels import kernel, subkernel

_PLACES = 6  # are summed at once: their sums fill 12 registers, and AVX2 has 16
_CACHE_LINE = 64  # bytes
_Ending = tuple[Array, Array, int, int, Array]  # where a layer's sums go, and how


class Layer(NamedTuple):
    """One convolution. Its padding is 0 or 1."""

    inputs: int
    outputs: int
    rows: int = 1
    columns: int = 1
    stride: int = 1
    padding: int = 0
    depthwise: bool = False
    rectified: bool = True
    skip: int = 0  # the input of the last so many layers, this one included, is added to the output

    @property
    def pools(self) -> bool:
        """It covers the whole map, and so gives one weighted sum for each channel."""
        return self.depthwise and not self.padding

    @property
    def weight_shape(self) -> tuple[int, int]:
        return self.rows * self.columns * (1 if self.depthwise else self.inputs), self.outputs


@dataclass(frozen=True)
class Network:
    """A chain of layers."""

    layers: Array  # integers, layers x the fields of Layer
    parameters: Array  # float16: each layer's weights, and then its bias

    def __call__(self, features: Array) -> Array:
        return _run(np.ascontiguousarray(features, np.float32), self.layers, self._packed)

    def layer_parameters(self) -> Iterator[Array]:
        """For each layer, a column for each output: its weights, and then its bias."""
        rest = self.parameters
        for layer in map(Layer._make, self.layers.tolist()):
            own, rest = np.split(rest, [np.prod(layer.weight_shape) + layer.outputs])
            yield own.reshape(-1, layer.outputs)

    @cached_property
    def _packed(self) -> Array:
        """In the order of use: for each vector of outputs, its weights and then its bias."""
        parts = []
        for own in self.layer_parameters():
            own = np.pad(own, ((0, 0), (0, -own.shape[1] % WIDTH)))
            parts.append(own.reshape(len(own), -1, WIDTH).swapaxes(0, 1).ravel())
        packed = _aligned(sum(map(len, parts)))
        packed[:] = np.concatenate(parts)
        return packed


@kernel
def _aligned(size: int) -> Array:
    """A vector that lies across two cache lines takes twice as long to load."""
    values = np.empty(size + WIDTH, np.float32)
    start = -np.int64(values.ctypes.data) % _CACHE_LINE // values.itemsize
    return values[start : start + size]


@subkernel
def _bordered(rows: int, columns: int, depth: int) -> Array:
    """A flat map, of which only the border is set."""
    line = (columns + 2) * depth
    flat = _aligned((rows + 2) * line)
    flat[:line] = flat[(rows + 1) * line :] = 0
    for y in range(1, rows + 2):
        flat[y * line - depth : y * line + depth] = 0
    return flat


@kernel
def _run(features: Array, layers: Array, packed: Array) -> Array:
    rows, columns, depth = features.shape
    maps, given = [_bordered(rows, columns, depth)], features.reshape(rows, columns * depth)
    for y in range(rows):
        line = maps[0][((y + 1) * (columns + 2) + 1) * depth :]
        for k in range(uint64(columns * depth)):
            line[k] = given[y, k]

    outputs = depth
    for layer in layers:
        channels = outputs
        inputs, outputs, height, width, stride, padding, depthwise, rectified, skip = layer
        if inputs != channels or rows + 2 * padding < height or columns + 2 * padding < width:
            raise ValueError("a layer of the network does not fit its input")
        taps = _taps(height, width, 1 if depthwise else inputs, columns + 2, depth)
        down = (rows + 2 * padding - height) // stride + 1
        across = (columns + 2 * padding - width) // stride + 1
        new_depth = outputs + -outputs % WIDTH
        sources = _places(down, across, 1 - padding, stride, columns + 2, depth)
        targets = _places(down, across, 1, 1, across + 2, new_depth)
        output, size = _bordered(down, across, new_depth), (len(taps) + 1) * new_depth
        ending = output, targets, rectified, skip, maps[-skip]
        _convolve(maps[-1], sources, taps, packed[:size], depthwise, ending)
        maps.append(output)
        rows, columns, depth, packed = down, across, new_depth, packed[size:]
    return maps[-1].reshape(rows + 2, columns + 2, depth)[1:-1, 1:-1, :outputs]


@subkernel
def _taps(rows: int, columns: int, channels: int, line: int, depth: int) -> Array:
    """Where each weight's input lies, from the corner of the patch."""
    taps = np.empty(rows * columns * channels, np.uint64)
    for y in range(rows):
        for x in range(columns):
            for k in range(channels):
                taps[(y * columns + x) * channels + k] = (y * line + x) * depth + k
    return taps


@subkernel
def _places(rows: int, columns: int, first: int, stride: int, line: int, depth: int) -> Array:
    """Where each place of a grid lies in a flat map. The last repeats to fill a block."""
    count = rows * columns
    places = np.empty(count + -count % _PLACES, np.uint64)
    for y in range(rows):
        for x in range(columns):
            places[y * columns + x] = ((first + y * stride) * line + first + x * stride) * depth
    places[count:] = places[count - 1]
    return places


@subkernel
def _convolve(
    source: Array, places: Array, taps: Array, packed: Array, depthwise: int, ending: _Ending
) -> None:
    output, targets, rectified, skip, skipped = ending
    floor = repeated(float32(0) if rectified else float32(-np.inf))
    step = (len(taps) + 1) * WIDTH
    for first in range(0, len(places), _PLACES):
        p0, p1, p2 = places[first], places[first + 1], places[first + 2]
        p3, p4, p5 = places[first + 3], places[first + 4], places[first + 5]
        for vector in range(len(packed) // step):
            start, channel = vector * step, uint64(vector * WIDTH)
            s0 = s1 = s2 = s3 = s4 = s5 = load(packed, start + step - WIDTH)
            if depthwise:
                for k in range(len(taps)):
                    weights, at = load(packed, start + k * WIDTH), taps[k] + channel
                    s0 = multiply_add(load(source, p0 + at), weights, s0)
                    s1 = multiply_add(load(source, p1 + at), weights, s1)
                    s2 = multiply_add(load(source, p2 + at), weights, s2)
                    s3 = multiply_add(load(source, p3 + at), weights, s3)
                    s4 = multiply_add(load(source, p4 + at), weights, s4)
                    s5 = multiply_add(load(source, p5 + at), weights, s5)
            else:
                for k in range(len(taps)):
                    weights, at = load(packed, start + k * WIDTH), taps[k]
                    s0 = multiply_add(repeated(source[p0 + at]), weights, s0)
                    s1 = multiply_add(repeated(source[p1 + at]), weights, s1)
                    s2 = multiply_add(repeated(source[p2 + at]), weights, s2)
                    s3 = multiply_add(repeated(source[p3 + at]), weights, s3)
                    s4 = multiply_add(repeated(source[p4 + at]), weights, s4)
                    s5 = multiply_add(repeated(source[p5 + at]), weights, s5)
            for place, sums in enumerate((s0, s1, s2, s3, s4, s5)):
                at, sums = targets[first + place] + channel, maximum(sums, floor)
                if skip:
                    sums = multiply_add(load(skipped, at), repeated(float32(1)), sums)
                store(output, at, sums)
