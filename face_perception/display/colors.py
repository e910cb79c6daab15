"""The colours of what is drawn, as BGR."""

from face_perception.face import Status

Color = tuple[int, int, int]

COLORS: dict[Status, Color] = {
    Status.KNOWN: (60, 150, 30),
    Status.UNKNOWN: (0, 120, 220),
    Status.AMBIGUOUS: (170, 60, 150),
    Status.UNUSABLE: (110, 110, 110),
}
EYE_COLOR, RING_COLOR, DARK = (255, 230, 80), (80, 240, 255), (40, 40, 40)
