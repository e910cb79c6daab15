"""Trains a `Network` with PyTorch, on batches that other processes make as it goes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from face_perception.imaging.arrays import Array
from face_perception.learning.network import Layer, Network
from face_perception.runtime.batch import core_count
from face_perception.runtime.process import reuse_large_blocks
from face_perception.threads import use_one_core

BATCH = 256
_CPU_PIECE = 64  # of a batch: few enough samples for the processor's cache
_MATRIX_RATE, _OTHER_RATE = 0.02, 3e-3
_WEIGHT_DECAY = 0.02
_MOMENTUM = 0.95
_WARM_UP = 0.03  # of the steps. The rates then fall to zero in a straight line.
_CHECKPOINT_STEPS = 500
_TRAINED_LENGTH = 2.0  # of an output's weights, when training goes on. Longer ones change slower.

MakeBatch = Callable[[np.random.Generator], Sequence[Array]]  # the inputs come first
Loss = Callable[..., Tensor]  # of the outputs, and the rest of a batch
Hints = Sequence[tuple[int, int]]


def strided(inputs: int, outputs: int, side: int) -> Layer:
    """Halves the map."""
    return Layer(inputs, outputs, side, side, stride=2, padding=(side - 1) // 2)


def residual(channels: int, expansion: int = 0) -> list[Layer]:
    """A depthwise convolution and a pointwise one, or two with more channels between them."""
    depthwise = Layer(channels, channels, 3, 3, padding=1, depthwise=True, rectified=False)
    if not expansion:
        return [depthwise, Layer(channels, channels, skip=2)]
    wide = expansion * channels
    return [depthwise, Layer(channels, wide), Layer(wide, channels, rectified=False, skip=3)]


def pooling(channels: int, side: int) -> Layer:
    """Sums each channel over a square map, with a learnt weight for each place."""
    return Layer(channels, channels, side, side, depthwise=True, rectified=False)


class TorchNetwork(nn.Module):
    """`Network` with batch normalisation. Maps are batch x rows x columns x channels.

    A hint (Romero et al., 2015) is one more output, for training alone: a linear map of what a
    layer takes in. `hints` has the layer's index and the number of channels for each.
    """

    def __init__(self, layers: Sequence[Layer], hints: Hints = ()) -> None:
        super().__init__()
        self.hints = nn.ModuleDict({str(k): nn.Linear(layers[k].inputs, size) for k, size in hints})
        self.layers, self.convolutions, self.norms = layers, nn.ModuleList(), nn.ModuleList()
        for number, layer in enumerate(layers, 1):
            is_last, groups = number == len(layers), layer.inputs if layer.depthwise else 1
            shape = (layer.rows, layer.columns), layer.stride, layer.padding
            self.convolutions.append(nn.Conv2d(*layer[:2], *shape, groups=groups, bias=is_last))
            plain = is_last or (layer.depthwise and not layer.pools)
            self.norms.append(nn.Identity() if plain else nn.BatchNorm2d(layer.outputs))

    def forward(self, features: Tensor) -> list[Tensor]:
        """The output, and then the hints."""
        features, inputs = features.permute(0, 3, 1, 2), []
        for layer, convolve, norm in zip(self.layers, self.convolutions, self.norms, strict=True):
            inputs.append(features)
            if layer.pools:  # the same sums, whose gradient PyTorch finds much sooner this way
                features = norm((features * convolve.weight[:, 0]).sum((2, 3), keepdim=True))
            else:
                features = norm(convolve(features))
            features = features.relu_() if layer.rectified else features
            features = features + inputs[-layer.skip] if layer.skip else features
        hints = (head(inputs[int(k)].permute(0, 2, 3, 1)) for k, head in self.hints.items())
        return [features.permute(0, 2, 3, 1), *hints]

    @torch.no_grad()
    def take_over(self, network: Network, features: Tensor) -> None:
        """The inverse of `exported`: the normalisations are unfolded, as these inputs need them."""

        def unfold(scale: Tensor, bias: Tensor, norm: Any, given: tuple[Tensor]) -> None:
            deviation, mean = torch.std_mean(given[0], (0, 2, 3))
            norm.weight[:], norm.bias[:] = scale * deviation, scale * mean + bias

        hooks = []
        parts = zip(network.layer_parameters(), self.convolutions, self.norms, strict=True)
        for own, convolve, norm in parts:
            weights, [bias] = torch.tensor(own).to(features).split(len(own) - 1)
            if isinstance(norm, nn.BatchNorm2d):
                scale = weights.norm(dim=0) / _TRAINED_LENGTH + 1e-6
                weights = weights / scale
                hooks.append(norm.register_forward_pre_hook(partial(unfold, scale, bias)))
            elif convolve.bias is not None:
                convolve.bias[:] = bias
            by_place = convolve.weight.permute(2, 3, 1, 0)
            by_place[:] = weights.reshape(by_place.shape)
        self(features)
        for hook in hooks:
            hook.remove()
        for weights in self.hints.parameters():  # random ones would undo some of the learning
            weights.zero_()

    def exported(self) -> Network:
        """With each normalisation folded into its convolution."""
        parameters = []
        for convolve, norm in zip(self.eval().convolutions, self.norms, strict=True):
            if isinstance(norm, nn.BatchNorm2d):
                convolve = nn.utils.fuse_conv_bn_eval(convolve, norm)
            weights, bias = convolve.weight, convolve.bias
            parameters += [
                weights.permute(2, 3, 1, 0).flatten(),
                weights.new_zeros(len(weights)) if bias is None else bias,
            ]
        flat = torch.cat(parameters).detach().cpu().numpy()
        return Network(np.array(self.layers, np.int64), flat.astype(np.float16))


class _Muon(torch.optim.Optimizer):
    """Momentum whose update is made orthogonal (Jordan et al., 2024). It needs fewer steps.

    PyTorch's own takes no convolutions, and computes in a type that most CPUs only emulate.
    """

    @torch.no_grad()
    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for weights in self.param_groups[0]["params"]:
            mean = self.state[weights].setdefault("mean", torch.zeros_like(weights))
            mean.lerp_(weights.grad, 1 - _MOMENTUM)
            update = weights.grad.lerp(mean, _MOMENTUM).flatten(1)
            tall = len(update) > update.shape[1]
            update = (update.T if tall else update) / (update.norm() + 1e-7)
            for _ in range(5):  # the paper's Newton-Schulz iteration
                gram = update @ update.T
                factor = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.addmm(update, factor, update, beta=3.4445)
            update = (update.T if tall else update).reshape(weights.shape)
            weights.mul_(1 - rate * _WEIGHT_DECAY).sub_(update, alpha=rate)


class _Batches(torch.utils.data.Dataset):
    """Each step has random numbers of its own, so the batches do not depend on the cores."""

    def __init__(self, make_batch: MakeBatch, seed: int) -> None:
        self._make_batch, self._seed = make_batch, seed

    def __getitem__(self, step: int) -> Sequence[Array]:
        return self._make_batch(np.random.default_rng([self._seed, step]))


def train_network(
    layers: Sequence[Layer],
    make_batch: MakeBatch,
    loss: Loss,
    samples: int,
    checkpoint: Path,
    rng: np.random.Generator,
    hints: Hints = (),
    start: Network | None = None,
    keep_checkpoint: bool = False,
) -> Network:
    """From `start`, or else from random weights. It uses a GPU if there is one.

    An interrupted run of the same length and seed goes on. With `keep_checkpoint`, a finished one
    is not repeated either.
    """
    seed, steps = int(rng.integers(2**31)), max(2, samples // BATCH)
    torch.manual_seed(seed)
    use_one_core()  # before the workers are forked, since OpenCV's threads do not survive that
    reuse_large_blocks()
    torch.set_num_threads(max(1, core_count() * _CPU_PIECE // BATCH))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    piece = BATCH if device == "cuda" else _CPU_PIECE
    model = TorchNetwork(layers, hints).to(device, memory_format=torch.channels_last)
    # This also compiles the kernels once, for all the workers.
    examples, *_ = make_batch(np.random.default_rng(seed))
    if start:
        model.take_over(start, torch.as_tensor(examples, device=device))
    inner = zip(layers[1:-1], model.convolutions[1:-1], strict=True)
    matrices = [convolve.weight for layer, convolve in inner if not layer.depthwise]
    others = [p for p in model.parameters() if all(p is not matrix for matrix in matrices)]
    optimisers = {
        _Muon(matrices, {"lr": 0.0}): _MATRIX_RATE,
        torch.optim.AdamW(others, 0.0, weight_decay=_WEIGHT_DECAY): _OTHER_RATE,
    }
    parts: list[Any] = [model, *optimisers]
    checkpoint, first = checkpoint.with_name(f"{checkpoint.name}_{seed}_{steps}.pt"), 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint, device, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    batches = torch.utils.data.DataLoader(
        _Batches(make_batch, seed),
        batch_size=None,
        sampler=range(first, steps),
        num_workers=max(1, core_count() - 1),
        multiprocessing_context="fork",
        pin_memory=device == "cuda",
    )

    def learn(inputs: Tensor, *targets: Tensor) -> None:
        loss(*model(inputs), *targets).backward()

    for step, batch in enumerate(tqdm(batches, checkpoint.stem, mininterval=10), first + 1):
        # A core for each piece is faster than all cores on one, since the layers are small.
        with ThreadPoolExecutor(core_count()) as pool:
            list(pool.map(learn, *(array.to(device).split(piece) for array in batch)))
        share = min(step / (_WARM_UP * steps), (steps + 1 - step) / steps)
        for optimiser, rate in optimisers.items():
            optimiser.param_groups[0]["lr"] = share * rate
            optimiser.step()
        model.zero_grad()
        if step % _CHECKPOINT_STEPS == 0 or step == steps:
            torch.save([step, *(part.state_dict() for part in parts)], f"{checkpoint}.new")
            Path(f"{checkpoint}.new").replace(checkpoint)
    if not keep_checkpoint:
        checkpoint.unlink()
    return model.exported()
