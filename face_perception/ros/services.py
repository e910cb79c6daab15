"""The services: list, rename and forget people, and identify one image."""

from collections.abc import Callable
from typing import Any, Protocol

from rclpy.node import Node

from face_perception.errors import FacePerceptionError
from face_perception.pipeline import Pipeline
from face_perception.ros.images import pixels_of
from face_perception.ros.optional import msg, srv
from face_perception.ros.outputs.own import face_message


class PipelineAccess(Protocol):
    def __call__(self, editing: bool = False) -> Pipeline:
        """Raises if the node has no pipeline, or if it may not edit the gallery."""


def create_services(node: Node, pipeline: PipelineAccess) -> None:
    def list_people(_: Any, response: Any) -> None:
        response.people = [
            msg.Person(person_id=one.person_id, name=one.name, samples=one.samples)
            for one in pipeline().gallery.people()
        ]

    def rename(request: Any, _: Any) -> None:
        pipeline(editing=True).gallery.rename(request.old_name, request.new_name)

    def forget(request: Any, _: Any) -> None:
        pipeline(editing=True).gallery.forget(request.name)

    def identify(request: Any, response: Any) -> None:
        faces = pipeline().identify(pixels_of(request.image))
        response.faces = [face_message(face, None) for face in faces]

    for kind, serve in (
        (srv.ListPeople, list_people),
        (srv.Rename, rename),
        (srv.Forget, forget),
        (srv.Identify, identify),
    ):
        node.create_service(kind, f"~/{serve.__name__}", _with_outcome(serve))


def _with_outcome(serve: Callable[[Any, Any], None]) -> Callable[[Any, Any], Any]:
    def respond(request: Any, response: Any) -> Any:
        try:
            serve(request, response)
            response.success = True
        except FacePerceptionError as error:
            response.message = str(error)
        return response

    return respond
