"""The dissertation's own figures, for the sets that we have too."""

from face_perception.evaluation.report import Figure, Row

_EYE_PAIR = ("recall %", "mean OWR")
_EYES = ("eye error", "roll error, degrees", "roll within 2.5 degrees %")
_ROTATION = ("not rotated %", "rotated %")
_MIRRORING = ("mirrored %", "not mirrored %")

# By the set and the name of our row: the measures, and their values.
_PUBLISHED: dict[str, dict[str, tuple[tuple[str, ...], tuple[float, ...]]]] = {
    "imm": {
        "eye-pair by RBM": (_EYE_PAIR, (95, 0.88)),
        "eye-pair by pixels": (_EYE_PAIR, (89, 0.86)),
        "eye-pair by DoG + RBM": (_EYE_PAIR, (87, 0.80)),
        "eye-pair by PCA": (_EYE_PAIR, (95, 0.88)),
        "eye-pair by Gabor + RBM": (_EYE_PAIR, (94, 0.86)),
        "eye-pair by single eye": (_EYE_PAIR, (91, 0.85)),
        "eye-pair by Viola-Jones eye-pair": (_EYE_PAIR, (80, 0.72)),
        "eye-pair by OpenCV's eye cascade": (_EYE_PAIR, (80, 0.72)),  # which stands in for it
        "imm, eyes by RBM": (_EYES, (0.044, 1.35, 90.0)),
        "imm, eyes by HOG": (_EYES, (0.042, 1.47, 80.0)),
        "aligned by RBM": (_ROTATION, (74.5, 82.75)),
        "aligned by HOG": (_ROTATION, (75.5, 81.75)),
    },
    "lfw_eyes": {
        "lfw_eyes, eyes by RBM": (_EYES, (0.070, 2.30, 65.5)),
        "lfw_eyes, eyes by HOG": (_EYES, (0.069, 2.46, 63.4)),
    },
    "lfw_150x7": {
        "single HOG": (_MIRRORING, (17.87, 17.61)),
        "multi-HOG MMD": (_MIRRORING, (20.61, 20.20)),
        "multi-HOG MLPD": (_MIRRORING, (22.34, 22.00)),
        "multi-HOG MSRS-MMD": (_MIRRORING, (22.79, 22.14)),
        "multi-HOG MSRS-MLPD": (_MIRRORING, (23.49, 22.85)),
        "HOG from 1": (_MIRRORING, (23.51, 23.73)),
        "HOG from 2": (_MIRRORING, (36.99, 37.25)),
        "HOG from 3": (_MIRRORING, (47.22, 48.25)),
        "SIFT from 1": (_MIRRORING, (22.53, 21.56)),
        "SIFT from 2": (_MIRRORING, (37.14, 36.14)),
        "SIFT from 3": (_MIRRORING, (45.85, 46.02)),
        "HOG-BOW from 1": (_MIRRORING, (27.14, 24.68)),
        "HOG-BOW from 2": (_MIRRORING, (39.95, 39.10)),
        "HOG-BOW from 3": (_MIRRORING, (48.92, 47.16)),
    },
}


def beside_published(photo_set: str, name: str, ours: Row) -> Row:
    """Our row, with the published figure after each of ours that has one."""
    published = dict(zip(*_PUBLISHED.get(photo_set, {}).get(name, ((), ())), strict=True))
    row = {}
    for measure, figure in ours.items():
        row[measure] = figure
        if measure in published:
            row[f"published {measure}"] = Figure(published[measure])
    return row
