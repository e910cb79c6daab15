"""The errors that a caller is meant to catch and show."""


class FacePerceptionError(Exception):
    """A problem whose message tells the user the cause."""


class SettingsError(FacePerceptionError):
    """A setting is misspelt, of the wrong type or out of range."""


class ImageError(FacePerceptionError):
    """A photo, frame or video cannot be used."""


class NotAPhotoError(ImageError):
    """The file is in no photo format, though it may be a video."""


class NotAVideoError(ImageError):
    """The file is in no video format."""


class GalleryError(FacePerceptionError):
    """The gallery cannot be read or changed as asked."""


class EnrollmentError(FacePerceptionError):
    """A face is refused as a sample of a person."""

    def __init__(self, reason: str, hint: str = "") -> None:
        super().__init__(reason)
        self.hint = hint or reason  # for someone who stands before the camera


class AlreadyEnrolledError(EnrollmentError):
    """The face is in the gallery under another name."""
