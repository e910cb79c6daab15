"""Whom the files in a folder of people show, by the names of the files and their folders."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from face_perception.errors import GalleryError
from face_perception.gallery import clean_name
from face_perception.gallery.directory import Directory
from face_perception.gallery.names import name_key


@dataclass
class Filed:
    """The files of one person, whose name may be spelt in several ways."""

    spellings: Counter[str] = field(default_factory=Counter)
    files: list[Path] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The spelling with the most files. Capitals sort first, and so win a tie."""
        return max(sorted(self.spellings), key=lambda name: self.spellings[name])


def people_in(
    folder: Path, files: Iterable[Path], directory: Directory
) -> tuple[list[Filed], dict[Path, GalleryError]]:
    """From <person>/<photo> and <person>.jpg. Also gives the files whose name is refused."""
    people, left_out = dict[str, Filed](), {}
    for file in files:
        spelt = file.stem if file.parent == folder else file.relative_to(folder).parts[0]
        try:
            known = directory.find(spelt)
            name = known.name if known else clean_name(spelt)
        except GalleryError as error:
            left_out[file] = error
        else:
            person = people.setdefault(known.person_id if known else name_key(name), Filed())
            person.spellings[name] += 1
            person.files.append(file)
    return list(people.values()), left_out


def is_department(folder: Path, accepted: Collection[Path], refused: Collection[Path]) -> bool:
    """Whether these photos of one name may be of several people, each in a sub-folder.

    The name is a person's if their face lies directly in their folder, or in each of several
    sub-folders. `refused` are the photos that show another face.
    """
    own, others = (
        {file.relative_to(folder).parts[1:-1][:1] for file in files}
        for files in (accepted, refused)
    )
    return bool((own | others) - {()}) and () not in own and (len(own) < 2 or not others <= own)
