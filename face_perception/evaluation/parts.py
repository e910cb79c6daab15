"""The names that `evaluate --only` takes. This imports nothing, so that `--help` stays quick."""

from collections.abc import Collection

OF_A_RECOGNIZER = ("naming", "conditions", "coverings", "groups", "video", "enrollment")
# The dissertation's recognizers are slow and name few, but they too must keep the stranger limit.
OF_A_PUBLISHED_RECOGNIZER = ("naming", "coverings", "video")
_OF_THE_PIPELINE = ("detection", "alignment", *OF_A_RECOGNIZER)
_PARTS = (*_OF_THE_PIPELINE, "eye-pair", "roll", "multi-hog", "hog-bow", "ablations", "recognizers")
_SHORT_FOR = {"pipeline": _OF_THE_PIPELINE, "additions": ("ablations",)}

NAMES = (*_PARTS, *_SHORT_FOR)
NEED_NO_LABELS = ("naming", "enrollment", "multi-hog", "hog-bow")


def expanded(names: Collection[str]) -> list[str]:
    """The parts that these names stand for, each once and in the order in which they run."""
    wanted = {part for name in names for part in _SHORT_FOR.get(name, (name,))}
    return [part for part in _PARTS if part in wanted]
