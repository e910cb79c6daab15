"""The services: list, enrol, rename and forget people, and identify one image."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from face_perception.media.compressed_frames import decode_compressed
from face_perception.pipeline import Pipeline
from face_perception.ros.background import Background
from face_perception.ros.images import pixels_of
from face_perception.ros.logs import explain
from face_perception.ros.optional import msg, srv
from face_perception.ros.outputs.own import face_message


class PipelineAccess(Protocol):
    def __call__(self, editing: bool = False) -> Pipeline:
        """Raises if the node has no pipeline, or if it may not edit the gallery."""


class Services:
    """Each serves its own requests in order, and none waits for another.

    Changes are logged by person id, so that no log keeps the name of someone who is forgotten.
    """

    def __init__(self, node: Node, pipeline: PipelineAccess, background: Background) -> None:
        self._pipeline, self._background, self._logger = pipeline, background, node.get_logger()
        for kind, serve in (
            (srv.ListPeople, self.list_people),
            (srv.EnrollPhotos, self.enroll_photos),
            (srv.Rename, self.rename),
            (srv.Forget, self.forget),
            (srv.Identify, self.identify),
        ):
            group = MutuallyExclusiveCallbackGroup()
            respond = self._with_outcome(serve)
            node.create_service(kind, f"~/{serve.__name__}", respond, callback_group=group)

    def list_people(self, _: Any, response: Any) -> None:
        response.people = [
            msg.Person(
                person_id=person.person_id,
                name=person.name,
                samples=person.samples,
                external_id=person.external_id or "",
                expires=person.expires.isoformat() if person.expires else "",
            )
            for person in self._pipeline().gallery.people()
        ]

    def enroll_photos(self, request: Any, response: Any) -> None:
        pipeline = self._pipeline(editing=True)
        photos = [partial(decode_compressed, image.data, upright=True) for image in request.images]
        details = request.force, request.external_id, request.expires
        added, refused = pipeline.enroll(request.name, photos, *details)
        response.person_id = pipeline.gallery.person(request.name).person_id
        response.samples, response.refused = added, sorted(refused)
        response.message = "; ".join(f"image {at}: {refused[at]}" for at in sorted(refused))
        self._logger.info(f"enrolled {response.person_id} from photos, with {added} new samples")

    def rename(self, request: Any, _: Any) -> None:
        person = self._pipeline(editing=True).gallery.rename(request.old_name, request.new_name)
        self._logger.info(f"renamed {person.person_id}")

    def forget(self, request: Any, _: Any) -> None:
        person = self._pipeline(editing=True).gallery.forget(request.name)
        self._logger.info(f"forgot {person.person_id}")

    def identify(self, request: Any, response: Any) -> None:
        faces = self._pipeline().identify(pixels_of(request.image))
        response.faces = [face_message(face) for face in faces]

    def _with_outcome(self, serve: Callable[[Any, Any], None]) -> Callable[[Any, Any], Any]:
        async def respond(request: Any, response: Any) -> Any:
            try:
                await self._background.run(serve, request, response)
                response.success = True
            except Exception as error:
                response.message = explain(error)
            return response

        return respond
