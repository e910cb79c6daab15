"""Which faces are found, by group, pose, covering and light; and their pose and covering."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.errors import FacePerceptionError
from face_perception.evaluation.photo_set import Photo, PhotoSet, among
from face_perception.evaluation.report import Figure, Report, Row
from face_perception.evaluation.sets import CONDITIONS, SHARED, Sets, read_table
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import overlap

MAX_PITCH_DEG = 30
_MIN_HEAD_PX = 48
_MIN_OVERLAP = 0.4  # a labelled head is taller than our square box, and narrower in profile
_MIN_PORTRAIT_SHARE = 1 / 6  # of a portrait's width: a smaller face is not the sitter's
_WORN = {"in a mask": "mask", "in sunglasses": "sunglasses"}

Faces = Sequence[Landmarks | None]  # one a photo


def sitters(photos: PhotoSet) -> Faces:
    """In each portrait, the most central face, unless it is too small to be the sitter's."""

    def sitter(photo: Photo) -> Landmarks | None:
        face = photo.face
        return face if face and face.box[2] >= _MIN_PORTRAIT_SHARE * photo.shape[1] else None

    return [sitter(photo) for photo in photos.photos]


def found(faces: Faces) -> Figure:
    return Figure.share(face is not None for face in faces)


def measure(sets: Sets, teacher_labels: Path | None, report: Report) -> None:
    _groups(sets, report)
    _poses(sets, report)
    if teacher_labels:
        row = _teacher_row(sets["wild_faces"], teacher_labels)
        report.add("Head pose", "wild_faces, against the teacher", row)
    _portraits(sets, report)
    boxes = {photo.path: [face.box for face in photo.faces] for photo in sets["scenes"].photos}
    report.add("Scenes", "scenes", scenes_row(sets["scenes"].folder, boxes))
    false = [len(photo.faces) for photo in sets["no_faces"].photos]
    row = {"false faces": Figure(sum(false)), "false faces a scene": Figure.over_photos(false)}
    report.add("Scenes", "no_faces", row)


def scenes_row(folder: Path, face_boxes: Mapping[Path, Sequence[Array]]) -> Row:
    """A face is false if it is on no labelled head, of whatever size."""
    sides, boxes = ("x", "y", "width", "height"), defaultdict(list)
    for row in read_table(folder / "boxes.csv", *sides):
        boxes[folder / row["file"]].append(np.array([row[side] for side in sides], float))
    hits, false = [], []
    for path, own in face_boxes.items():
        left = list(own)
        for head in boxes[path]:
            overlaps = [overlap(head, box) for box in left]
            if hit := max(overlaps, default=0) > _MIN_OVERLAP:
                del left[np.argmax(overlaps)]
            if head[2] >= _MIN_HEAD_PX:
                hits.append(hit)
        false.append(len(left))
    return {
        "found %": Figure.share(hits),
        "false faces": Figure(sum(false)),
        "false faces a scene": Figure.over_photos(false),
    }


def _groups(sets: Sets, report: Report) -> None:
    title, faces, shares = "Faces found, by group", sitters(sets["wild_faces"]), []
    near_frontal = sets.column("wild_faces", "groups.csv", "near_frontal") == "1"
    groups = {f"wild_faces, {group}": members for group, members in sets.groups.items()}
    for name, members in {"wild_faces": np.ones(len(faces), bool), **groups}.items():
        own = among(faces, members)
        row = {"found %": found(own)}
        row["near frontal, found %"] = found(among(faces, members & near_frontal))
        # The set has no label for coverings. Masks are rare in it, and sunglasses are not.
        for covering in ("mask", "sunglasses"):
            row |= _covering_row(f"{covering} reported %", own, covering)
        report.add(title, name, row)
        shares.append(row["near frontal, found %"].value)
    gap = {"near frontal, best group less worst": Figure(max(shares) - min(shares))}
    report.add(title, "wild_faces", gap)


def _poses(sets: Sets, report: Report) -> None:
    faces, (yaw, pitch) = sitters(sets["head_poses"]), sets.poses
    level = abs(pitch) <= MAX_PITCH_DEG
    rows = {f"head_poses at {at:.0f} degrees of yaw": abs(yaw) == at for at in np.unique(abs(yaw))}
    rows = {"head_poses": level, **{name: chosen & level for name, chosen in rows.items()}}
    rows["head_poses, looking 60 degrees down"] = pitch == -60
    rows["head_poses, looking 60 degrees up"] = pitch == 60
    for name, chosen in rows.items():
        own = among(faces, chosen)
        errors = _pose_errors(own, np.column_stack([yaw, pitch])[chosen])
        report.add("Head pose", name, {"found %": found(own), **errors})


def _teacher_row(photos: PhotoSet, labels: Path) -> Row:
    """Of the photos where the teacher meshed one face."""
    headings, poses = ("mesh_yaw_deg", "mesh_pitch_deg"), defaultdict(list)
    for row in read_table(labels, *headings):
        if row[headings[0]]:
            poses[Path(row["file"]).name].append([float(row[heading]) for heading in headings])
    truths = [poses[photo.path.name] for photo in photos.photos]
    if not any(single := [len(own) == 1 for own in truths]):
        raise FacePerceptionError(f"{labels} labels no photo of {photos.folder}")
    faces = among(sitters(photos), np.array(single))
    errors = _pose_errors(faces, np.array([own[0] for own in truths if len(own) == 1]))
    return {"found %": found(faces), **errors}


def _pose_errors(faces: Faces, truths: Array) -> Row:
    pairs = zip(faces, truths, strict=True)
    errors = [abs(truth - (face.yaw_deg, face.pitch_deg)) for face, truth in pairs if face]
    measures = ("yaw error, degrees", "pitch error, degrees")
    return dict(zip(measures, map(Figure.over_photos, np.transpose(errors)), strict=False))


def _portraits(sets: Sets, report: Report) -> None:
    in_masks = sitters(sets["masks"])
    rows: dict[str, tuple[Faces, str | None]] = {
        "masks, masked": (among(in_masks, sets.is_masked), "mask"),
        "masks, bare": (among(in_masks, ~sets.is_masked), None),
        "orl": (sitters(sets["train/orl"]), None),
        "office": (sitters(sets["office"]), None),
        "imm as it is": (sitters(sets["imm"]), None),
    }
    for change in (*CONDITIONS, *SHARED):
        rows[f"imm {change}"] = sitters(sets.imm(change)), _WORN.get(change)
    for name, (faces, worn) in rows.items():
        row = {"found %": found(faces), **_covering_row("covering right %", faces, worn)}
        report.add("Faces found, by covering and condition", name, row)


def _covering_row(measure: str, faces: Faces, covering: str | None) -> Row:
    """The share of the faces found that are said to wear this."""
    said = [face.covering == covering for face in faces if face]
    return {measure: Figure.share(said)} if said else {}
