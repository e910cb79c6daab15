"""Between ROS time stamps and seconds."""

from builtin_interfaces.msg import Time


def seconds_of(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def stamp_of(seconds: float) -> Time:
    whole, microseconds = divmod(round(seconds * 1e6), 10**6)  # a float holds no finer a date
    return Time(sec=whole, nanosec=1000 * microseconds)
