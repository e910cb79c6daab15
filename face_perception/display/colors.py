"""The colours of what is drawn, as BGR."""

from face_perception.face import Status

Color = tuple[int, int, int]

COLORS: dict[Status, Color] = {
    Status.KNOWN: (60, 150, 30),
    Status.UNKNOWN: (0, 120, 220),
    Status.AMBIGUOUS: (170, 60, 150),
    Status.UNUSABLE: (110, 110, 110),
}
EYE_COLOR: Color = (255, 230, 80)
DIRECTION_COLOR: Color = (255, 120, 255)
RING_COLOR: Color = (80, 240, 255)
PICKED_COLOR: Color = (250, 250, 250)
ALERT_COLOR: Color = (30, 30, 190)
DARK: Color = (40, 40, 40)
