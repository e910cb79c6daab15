"""What a person may have besides a name: an outside id and an expiry."""

import re
import time
from datetime import datetime, timezone
from typing import NamedTuple

from face_perception.errors import GalleryError
from face_perception.gallery.names import clean_text

_DURATION = re.compile(r"(\d+(?:\.\d+)?) ?([smhdw])", re.IGNORECASE)
_UNIT_S = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
LAST_TIME_S = datetime(9000, 1, 1, tzinfo=timezone.utc).timestamp()  # datetime ends soon after


class Details(NamedTuple):
    """None leaves a detail as it is."""

    external_id: str | None = None
    expires: datetime | str | None = None

    @classmethod
    def checked(cls, external_id: str | None, expires: datetime | str | None) -> "Details":
        if expires:
            expiry_s(expires)
        return cls(clean_text(external_id, "an id") if external_id else None, expires or None)


def expiry_s(expires: datetime | str) -> float | None:
    """In seconds since 1970, or None for "never". A time without a zone is local time."""
    try:
        if isinstance(expires, datetime):
            at_s = expires.timestamp()
        elif (text := expires.strip()).lower() == "never":
            return None
        elif duration := _DURATION.fullmatch(text):
            at_s = time.time() + float(duration[1]) * _UNIT_S[duration[2].lower()]
        else:
            at_s = datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
    except (AttributeError, ValueError, OverflowError) as error:
        forms = "8s, 30m, 12h, 14d, 2027-03-01, 2027-03-01T18:00 or never"
        raise GalleryError(f"an expiry must be like {forms}, got {expires!r}") from error
    if not time.time() < at_s < LAST_TIME_S:
        raise GalleryError(f"an expiry must lie between now and the year 9000, got {expires}")
    return at_s


def as_time(seconds: object) -> datetime | None:
    """A stored time in the local zone, or None if it is missing or damaged."""
    if isinstance(seconds, float | int) and 0 <= seconds < LAST_TIME_S:
        return datetime.fromtimestamp(seconds, timezone.utc).astimezone()
    return None
