"""Sets up the process and the pipeline for a command."""

import logging

from face_perception.cli.gallery import open_gallery
from face_perception.gallery import Gallery
from face_perception.pipeline import Pipeline
from face_perception.runtime.compiling import announce_compiling
from face_perception.settings import Settings
from face_perception.threads import use_cores

_log = logging.getLogger(__name__)


def open_pipeline(settings: Settings, cores: int = 1, gallery: Gallery | None = None) -> Pipeline:
    use_cores(cores)
    announce_compiling(_log.info)
    return Pipeline(gallery or open_gallery(settings), settings)


def say_if_empty(pipeline: Pipeline) -> None:
    if not pipeline.index.snapshot().people:
        place = f" in {pipeline.gallery.path}" if pipeline.gallery.path else ""
        _log.warning("Nobody is enrolled%s, so every face is unknown.", place)
