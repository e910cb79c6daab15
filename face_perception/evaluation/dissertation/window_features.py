"""The ways in which chapters 2 and 3 turn a window into an SVM's input."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from sklearn.decomposition import PCA

from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.hog import binned_integral, grid_histograms, patch_corners
from face_perception.imaging.windows import sliding_windows
from face_perception.learning.codebook import unit_rows
from face_perception.training.rbm import train_linear_rbm

DOG_SIGMAS = (0.5, 2.0)  # the text gives 1 for both, which would cancel
GABOR_WAVELENGTH_PX, GABOR_OCTAVES, GABOR_DIRECTIONS = 2, 16, 8
_HOG_GRID, _HOG_BINS = (4, 3), 6

_Reduction = Callable[[Array, np.random.Generator], tuple[Array, Array]]


def difference_of_gaussians(gray: Image) -> Image:
    """About mid-grey, and despeckled."""
    fine, coarse = (cv2.GaussianBlur(gray.astype(np.float32), (0, 0), s) for s in DOG_SIGMAS)
    return cv2.medianBlur(np.clip(np.rint(128 + coarse - fine), 0, 255).astype(np.uint8), 3)


def gabor_kernel() -> Array:
    """The real parts in all directions, summed."""
    ratio = (2**GABOR_OCTAVES + 1) / (2**GABOR_OCTAVES - 1)
    sigma = GABOR_WAVELENGTH_PX / math.pi * math.sqrt(math.log(2) / 2) * ratio
    angles = np.arange(GABOR_DIRECTIONS) * 2 * math.pi / GABOR_DIRECTIONS
    kernels = [cv2.getGaborKernel((5, 5), sigma, a, GABOR_WAVELENGTH_PX, 1, 0) for a in angles]
    mean: Array = np.mean(kernels, axis=0)
    return mean


def _rbm(hidden_units: int, samples: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    return train_linear_rbm(samples, hidden_units, rng)


def _pca(samples: Array, _: np.random.Generator) -> tuple[Array, Array]:
    pca = PCA(60, svd_solver="full").fit(samples)
    return pca.components_.T, -pca.mean_ @ pca.components_.T


def _unreduced(samples: Array, _: np.random.Generator) -> tuple[Array, Array]:
    return np.eye(samples.shape[1], dtype=np.float32), np.zeros(samples.shape[1], np.float32)


@dataclass(frozen=True)
class Feature:
    window: tuple[int, int]
    stride: int
    reduction: _Reduction
    filtered: Callable[[Image], Image] = np.asarray
    is_hog: bool = False

    def vectors(self, gray: Image) -> Array:
        """For each window of a filtered image, row by row."""
        if self.is_hog:
            corners = patch_corners(gray.shape[::-1], self.window, self.stride)
            table = binned_integral(gray, _HOG_BINS)
            return unit_rows(grid_histograms(table, corners, self.window, _HOG_GRID))
        windows = sliding_windows(gray[None], *self.window, self.stride)
        return windows.reshape(-1, windows.shape[-1])


_GABOR = partial(cv2.filter2D, ddepth=-1, kernel=gabor_kernel())
EYE_PAIR_FEATURES = {
    "RBM": Feature((24, 9), 2, partial(_rbm, 60)),
    "pixels": Feature((16, 6), 2, _unreduced),
    "DoG + RBM": Feature((24, 9), 2, partial(_rbm, 60), difference_of_gaussians),
    "PCA": Feature((24, 9), 2, _pca),
    "Gabor + RBM": Feature((24, 9), 2, partial(_rbm, 60), _GABOR),
}
SINGLE_EYE = Feature((14, 10), 2, partial(_rbm, 50))
EYE_FEATURES = {
    "RBM": Feature((18, 13), 1, partial(_rbm, 50)),
    "HOG": Feature((36, 27), 2, _unreduced, is_hog=True),
}
