"""Runs a small convolutional network with NumPy's matrix product and three kernels.

A feature map is float32, rows x columns x channels. A convolution is then one matrix product, which
for networks of this size takes about half the time of OpenCV's `dnn`, and any thread may run it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from face_perception.imaging.arrays import Array
from face_perception.runtime.kernels import kernel

# Values that go with a channel are repeated to about this length, so that loops are long enough
# to vectorise, and short enough to stay in the processor's first cache.
_RUN = 384


class Layer(NamedTuple):
    """One convolution. A depthwise one is not rectified, and is 3x3 and padded unless it pools."""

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
        inputs = []
        for layer, weights, bias in self._unpacked:
            inputs.append(features)
            if layer.pools:
                sums = np.einsum("ij,ij->j", features.reshape(weights.shape), weights)
                features = (sums + bias[: layer.outputs])[None, None]
                continue
            if layer.depthwise:
                features = _depthwise(features, weights)
                continue
            if layer.rows > 1:
                features = _patches(features, *layer[2:6])
            rows, columns, depth = features.shape
            features = np.dot(features.reshape(-1, depth), weights).reshape(rows, columns, -1)
            added = inputs[-layer.skip] if layer.skip else features
            _finish(features, bias, layer.rectified, layer.skip, added)
        return features

    @cached_property
    def _unpacked(self) -> list[tuple[Layer, Array, Array]]:
        unpacked, rest = [], self.parameters.astype(np.float32)
        for layer in map(Layer._make, self.layers.tolist()):
            size, repeats = np.prod(layer.weight_shape), max(1, _RUN // layer.outputs)
            weights, bias, rest = np.split(rest, [size, size + layer.outputs])
            weights = weights.reshape(layer.weight_shape)
            if layer.depthwise and not layer.pools:
                weights = np.tile(weights, repeats)
            unpacked.append((layer, weights, np.tile(bias, repeats)))
        return unpacked


@kernel
def _padded(features: Array, padding: int) -> Array:
    """With zeros around it, and each row flat."""
    rows, columns, depth = features.shape
    padded = np.zeros((rows + 2 * padding, (columns + 2 * padding) * depth), np.float32)
    flat = features.reshape(rows, columns * depth)
    for y in range(rows):
        source, target = flat[y], padded[y + padding, padding * depth :]
        for k in range(uint64(len(source))):
            target[k] = source[k]
    return padded


@kernel
def _patches(features: Array, rows: int, columns: int, stride: int, padding: int) -> Array:
    """What each place of the output sees, side by side along the last axis."""
    height, width, depth = features.shape
    padded, run = _padded(features, padding), uint64(columns * depth)
    down = (height + 2 * padding - rows) // stride + 1
    across = (width + 2 * padding - columns) // stride + 1
    patches = np.empty((down, across, rows * columns * depth), np.float32)
    source_step, target_step = uint64(stride * depth), uint64(rows) * run
    for y in range(down):
        for row in range(rows):
            source, target = padded[y * stride + row], patches[y].reshape(-1)[uint64(row) * run :]
            if run < 8:  # too short for the inner loop
                for k in range(run):
                    for x in range(uint64(across)):
                        target[x * target_step + k] = source[x * source_step + k]
            else:
                for x in range(uint64(across)):
                    for k in range(run):
                        target[x * target_step + k] = source[x * source_step + k]
    return patches


@kernel
def _depthwise(features: Array, weights: Array) -> Array:
    """3x3, with no bias: the next layer's bias stands for it."""
    rows, columns, depth = features.shape
    padded, output = _padded(features, 1), np.zeros((rows, columns * depth), np.float32)
    one, two = uint64(depth), uint64(2 * depth)
    for y in range(rows):
        for start in range(0, columns * depth, weights.shape[1]):
            target = output[y, start : start + weights.shape[1]]
            for row in range(3):
                source = padded[y + row, start:]
                left, middle, right = weights[3 * row], weights[3 * row + 1], weights[3 * row + 2]
                for k in range(uint64(len(target))):
                    target[k] += (
                        left[k] * source[k]
                        + middle[k] * source[k + one]
                        + right[k] * source[k + two]
                    )
    return output.reshape(rows, columns, depth)


@kernel
def _finish(features: Array, bias: Array, rectified: int, skip: int, added: Array) -> None:
    """In place: add the bias, rectify, and add the skipped map."""
    flat, flat_added = features.reshape(-1), added.reshape(-1)
    floor = float32(0) if rectified else float32(-np.inf)
    for start in range(0, len(flat), len(bias)):
        run, other = flat[start : start + len(bias)], flat_added[start:]
        for k in range(uint64(len(run))):
            value = run[k] + bias[k]
            run[k] = value if value > floor else floor
        if skip:
            for k in range(uint64(len(run))):
                run[k] += other[k]
