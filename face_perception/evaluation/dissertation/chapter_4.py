"""Table 6: single HOG, and multi-HOG with MMD and MLPD, with and without Algorithm 3."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from face_perception.evaluation.dissertation.closed_set import (
    MIRRORINGS,
    nearest_neighbour,
    portraits_of,
    whole_hogs,
)
from face_perception.evaluation.dissertation.published import beside_published
from face_perception.evaluation.photo_set import PhotoSet
from face_perception.evaluation.report import Report
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.hog import patch_corners
from face_perception.recognition.methods.multi_hog import GRIDS, MultiHog, cell_distances, multi_hog
from face_perception.recognition.methods.portrait import SIZE
from face_perception.runtime.batch import each

_STEP_PX, _SMALLEST = 2, (72, 80)
# The last is the whole portrait.
REGIONS = [
    (patch_corners(SIZE, (width, height), _STEP_PX), (width, height))
    for width in range(_SMALLEST[0], SIZE[0] + 1, _STEP_PX)
    for height in range(_SMALLEST[1], SIZE[1] + 1, _STEP_PX)
]
_SEARCH_HOG = slice(0, int(np.prod(GRIDS[0])))


def most_similar_regions(regions: Array, wholes: Array) -> tuple[Array, Array]:
    """For each whole image, the nearest of another's regions, and its squared distance.

    Algorithm 3 writes argmax, and means this minimum.
    """
    own, others = regions[:, _SEARCH_HOG], wholes[:, _SEARCH_HOG]
    squares = np.sum(own**2, axis=1) - 2 * others @ own.T
    return squares.argmin(axis=1), squares.min(axis=1) + np.einsum("ij,ij->i", others, others)


def pair_distances(
    grays: Sequence[Image], probes: int, functions: Sequence[Callable[[Array], Array]]
) -> tuple[Array, Array]:
    """Without and with the search, each as functions x the first images x all images."""
    wholes = np.vstack(each("multi-HOG", multi_hog, grays))

    def searched_in(index: int) -> Array:
        others = np.arange(len(grays) if index < probes else probes)
        regions, rows = (
            multi_hog(grays[index], REGIONS),
            np.zeros((2 * len(functions) + 1, len(grays))),
        )
        best, rows[0, others] = most_similar_regions(regions, wholes[: len(others)])
        chosen = [best, np.full(len(others), len(regions) - 1)][: 1 + (index < probes)]
        cells = [cell_distances(regions, region, wholes, others) for region in chosen]
        for row, values in enumerate((f(c) for c in cells for f in functions), 1):
            rows[row, others] = values
        return rows.astype(np.float32)

    nearness, *results = np.stack(each("regions", searched_in, range(len(grays))), axis=1)
    searched, plain = np.split(np.array(results), 2)
    in_probe = nearness[:probes] <= nearness.T[:probes]
    return plain[:, :probes], np.where(
        in_probe, searched[:, :probes], searched.swapaxes(1, 2)[:, :probes]
    )


def measure(photos: PhotoSet, models: Path, report: Report, rng: np.random.Generator) -> None:
    people, grays = portraits_of(photos)
    functions = {"MMD": MultiHog.with_mmd().distance, "MLPD": MultiHog.with_mlpd(models).distance}
    plain, searched = pair_distances(grays, len(people.labels), list(functions.values()))
    single = whole_hogs(grays, *GRIDS[0])
    methods = {
        "single HOG": -single @ single.T,  # of unit vectors, so in the order of their distances
        **{f"multi-HOG {name}": found for name, found in zip(functions, plain, strict=True)},
        **{
            f"multi-HOG MSRS-{name}": found for name, found in zip(functions, searched, strict=True)
        },
    }
    seed = rng.integers(2**31)
    for name, distances in methods.items():
        for mirroring, mirrored in MIRRORINGS.items():
            same_draws = np.random.default_rng(seed)
            accuracy = people.accuracy(nearest_neighbour(distances), 1, mirrored, same_draws)
            row = beside_published(photos.name, name, {f"{mirroring} %": accuracy})
            report.add(f"Table 6: one sample, {photos.name}", name, row)
