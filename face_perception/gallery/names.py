"""What may be a person's name, and when two spellings are one name."""

import re
import unicodedata

from face_perception.errors import GalleryError
from face_perception.face import Status

MAX_NAME_LENGTH = 200
# Invisible marks that come along when text is copied: soft hyphen, zero-width space, direction
# marks, word joiner and byte order mark.
_PASTED_MARKS = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_JOINERS = "\u200c\u200d"  # invisible too, but part of Persian and Indian spelling
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_FILE_NAME = re.compile(
    r".\.(jpe?g|png|hei[cf]|webp|bmp|gif|tiff?|pgm|mp4|mov|avi|mkv|webm|mpe?g)$", re.IGNORECASE
)
# A face without a name is labelled with its status.
_RESERVED = {status.value for status in Status if status is not Status.KNOWN}


def clean_text(text: str, what: str) -> str:
    """Visible text on one line, in NFC and with single spaces. `what` names it in an error."""
    if not isinstance(text, str):
        raise GalleryError(f"{what} must be text, got {text!r}")
    text = unicodedata.normalize("NFC", text.translate(_PASTED_MARKS).strip())
    if not 0 < len(text) <= MAX_NAME_LENGTH:
        raise GalleryError(f"{what} must have 1 to {MAX_NAME_LENGTH} characters, got {len(text)}")
    hidden = (unicodedata.category(letter) == "Cf" for letter in text if letter not in _JOINERS)
    if _CONTROL.search(text) or any(hidden):
        raise GalleryError(f"{what} must hold no control characters or broken text, got {text!r}")
    kinds = {unicodedata.category(letter)[0] for letter in text if letter not in _BLANK_LETTERS}
    if kinds.isdisjoint("LNPS"):
        raise GalleryError(f"{what} must have a character that can be seen, got {text!a}")
    return " ".join(text.split())


def clean_name(name: str) -> str:
    """The spelling under which a new person is stored."""
    name = clean_text(name, "a name")
    if name_key(name) in _RESERVED:
        raise GalleryError(f"a name must not be {name!r}: that labels a face without a name")
    if _FILE_NAME.search(name):
        raise GalleryError(f"a name must not be a file's name, got {name!r}: give the name first")
    return name


def name_key(name: str) -> str:
    """The same for spellings that differ only in case, spacing or invisible marks."""
    if not name.isascii():
        visible = (letter for letter in name if unicodedata.category(letter) != "Cf")
        name = unicodedata.normalize("NFKC", "".join(visible)).replace("\u2019", "'")
    return " ".join(name.casefold().split())


def is_intact(text: object) -> bool:
    """Whether stored text can be shown. Older galleries hold names that `clean_name` refuses."""
    return isinstance(text, str) and 0 < len(text) <= MAX_NAME_LENGTH and not _CONTROL.search(text)
