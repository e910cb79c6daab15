"""The network's kernels against a slow statement of a convolution."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from face_perception.learning.network import Layer, Network


def random_network(layers, rng):
    count = sum(np.prod(layer.weight_shape) + layer.outputs for layer in layers)
    return Network(np.array(layers, np.int64), rng.normal(0, 0.3, count).astype(np.float16))


def slowly(network, features):
    inputs, rest = [], network.parameters.astype(float)
    for layer in map(Layer._make, network.layers.tolist()):
        inputs.append(features)
        size = np.prod(layer.weight_shape)
        weights, bias, rest = np.split(rest, [size, size + layer.outputs])
        padded = np.pad(features, [(layer.padding,) * 2] * 2 + [(0, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, layer[2:4], (0, 1))
        windows = windows[:: layer.stride, :: layer.stride]
        weights = weights.reshape(layer.rows, layer.columns, -1, layer.outputs)
        if layer.depthwise:
            features = np.einsum("yxcij,ijc->yxc", windows, weights[:, :, 0])
        else:
            features = np.einsum("yxcij,ijco->yxo", windows, weights)
        features = features + bias
        features = np.maximum(features, 0) if layer.rectified else features
        features = features + (inputs[-layer.skip] if layer.skip else 0)
    return features


@given(st.integers(4, 70), st.integers(4, 70), st.integers(1, 9), st.integers(2, 4))
def test_every_kind_of_layer(height, width, channels, side):
    rng, padding = np.random.default_rng(height * width), (side - 1) // 2
    layers = [
        Layer(channels, 20, side, side, stride=2, padding=padding),
        Layer(20, 20, 3, 3, padding=1, depthwise=True, rectified=False),
        Layer(20, 7),
        Layer(7, 20, rectified=False, skip=3),
        Layer(20, 20, 2, 2),
        Layer(20, 3, rectified=False),
    ]
    features = rng.standard_normal((height, width, channels), np.float32)
    for count in (4, 6):
        network = random_network(layers[:count], rng)
        assert network(features) == pytest.approx(slowly(network, features), rel=1e-3, abs=1e-2)


def test_pooling_sums_each_channel_with_its_own_weights():
    rng = np.random.default_rng(0)
    network = random_network([Layer(5, 5, 4, 4, depthwise=True, rectified=False)], rng)
    features = rng.standard_normal((4, 4, 5), np.float32)
    assert network(features) == pytest.approx(slowly(network, features), abs=1e-4)


@pytest.mark.parametrize("shape", [(4, 4, 6), (3, 4, 5), (4, 3, 5)])
def test_an_input_that_does_not_fit_is_refused(shape):
    network = random_network([Layer(5, 5, 4, 4)], np.random.default_rng(0))
    with pytest.raises(ValueError, match="does not fit"):
        network(np.zeros(shape, np.float32))
