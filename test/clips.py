"""Video files as cameras and phones write them, made with PyAV."""

import struct
from fractions import Fraction

import av

FPS = 25
INTERLACED = {"flags": "+ildct+ilme"}


def write_clip(path, frames, codec="libx264", ticks=None, pixel_aspect=None, options=None):
    """`ticks` are the frames' times, in 25ths of a second. A key frame comes every five frames."""
    with av.open(str(path.absolute()), "w") as container:
        quality = {"crf": "12", "preset": "veryfast"} if codec == "libx264" else {"b": "8M"}
        stream = container.add_stream(codec, FPS, options={"g": "5"} | quality | (options or {}))
        context = stream.codec_context
        context.height, context.width = frames[0].shape[:2]
        context.pix_fmt, context.thread_count = "yuv420p", 1
        if pixel_aspect:
            context.sample_aspect_ratio = Fraction(pixel_aspect)
        for tick, bgr in zip(ticks or range(len(frames)), frames, strict=True):
            frame = av.VideoFrame.from_ndarray(bgr, format="bgr24")
            frame.pts, frame.time_base = tick, Fraction(1, FPS)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def set_display_matrix(path, a, b, c, d):
    """In an MP4's track header, where a phone says how it was held."""
    data = bytearray(path.read_bytes())
    at = data.rindex(b"tkhd") + 44
    data[at : at + 20] = struct.pack(">5i", a << 16, b << 16, 0, c << 16, d << 16)
    path.write_bytes(data)


def damage(path):
    """Zeroes a tenth of the file, a third of the way in."""
    data = bytearray(path.read_bytes())
    start, length = len(data) // 3, len(data) // 10
    data[start : start + length] = bytes(length)
    path.write_bytes(data)
    return path
