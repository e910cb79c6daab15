import pytest

from face_perception.media.timing import FileClock, Pace


@pytest.mark.parametrize(
    ("times", "stamps"),
    [
        pytest.param([7, 7.1, 17.1], [0, 0.1, 10.1], id="a pause"),
        pytest.param([None, None, 5, 5.1], [0, 0.1, 0.2, 0.3], id="no times"),
        pytest.param([0, 0.2, 0.1, 0.3], [0, 0.2, 0.201, 0.3], id="out of order"),
        pytest.param([0, 5, 0, 0.1], [0, 5, 5.1, 5.2], id="joined clips"),
        pytest.param([0, 5, 0.1, 5.2], [0, 5, 5.1, 5.2], id="a stray frame"),
    ],
)
def test_stamps_start_at_zero_and_rise(times, stamps):
    assert list(map(FileClock(10).stamp_s, times)) == pytest.approx(stamps)


def test_the_pace_follows_the_stamps_and_does_not_hurry_after_a_delay(monkeypatch):
    now = iter([100, 100, 100.1, 105, 105, 105])
    monkeypatch.setattr(
        "face_perception.media.timing.time", type("", (), {"monotonic": now.__next__})
    )
    due = list(map(Pace().due_s, [0, 0.1, 2.1, 2.2, 2.3, 9999]))
    assert due == pytest.approx([100, 100.1, 102.1, 105, 105.1, 115.1])
