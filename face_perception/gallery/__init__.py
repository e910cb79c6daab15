"""The enrolled people and their face pictures: in a file, and on a server for a fleet."""

from face_perception.gallery.directory import Person
from face_perception.gallery.names import clean_name
from face_perception.gallery.sample import Sample
from face_perception.gallery.store import Change, Gallery

__all__ = ["Change", "Gallery", "Person", "Sample", "clean_name"]
