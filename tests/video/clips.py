"""Clips whose pixels spell each frame's index."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

BITS = 16
CODECS = {".webm": "libvpx-vp9", ".avi": "mpeg4"}


def spell(index, width=128, height=96):
    """Black and white bars for the bits, over a strip that is red at the left and then blue."""
    bits = (index >> (np.arange(width) * BITS // width)) & 1
    picture = np.zeros((height, width, 3), np.uint8)
    picture[: height * 3 // 4] = 255 * bits[:, None]
    picture[height * 3 // 4 :, : width // 4, 0] = 255
    picture[height * 3 // 4 :, width // 4 :, 2] = 255
    return picture


def read_index(picture):
    """The index that a picture spells. It must be the right way up."""
    height, width, _ = picture.shape
    red, _, blue = picture[height * 7 // 8, width // 8].astype(int)
    assert red - blue > 100, "the picture is turned or mirrored"
    bars = picture[height // 3, ((np.arange(BITS) + 0.5) * width / BITS).astype(int), 1]
    return int(((bars > 127) << np.arange(BITS)).sum())


def write_clip(
    path,
    frames=60,
    *,
    fps=25,
    times_s=None,
    size=(128, 96),
    codec=None,
    gop=250,
    b_frames=3,
    rotation=0,
    mirrored=False,
    draw=spell,
    codec_options=(),
    container_options=(),
):
    """`size` is as displayed. `times_s` gives each frame's timestamp, in place of a steady rate."""
    codec = codec or CODECS.get(path.suffix, "libx264")
    tick = Fraction(1, fps if times_s is None else 1000)
    stamps = range(frames) if times_s is None else [round(time * 1000) for time in times_s]
    options = {"g": str(gop), "bf": str(b_frames), "threads": "1"}
    if codec == "libx264":
        options |= {"preset": "veryfast", "b_strategy": "0", "sc_threshold": "0"}
    elif codec.startswith("libvpx"):
        options |= {"cpu-used": "8"}
    with av.open(str(path), "w", options=dict(container_options)) as container:
        track = container.add_stream(codec, fps, options | dict(codec_options), time_base=tick)
        encoder = track.codec_context
        encoder.width, encoder.height = size[::-1] if rotation % 180 else size
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if rotation or mirrored:
            track.set_display_rotation(rotation, hflip=mirrored)
        for index, stamp in enumerate(stamps):
            stored = np.rot90(draw(index, *size)[:, :: -1 if mirrored else 1], -rotation // 90)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(stored), "rgb24")
            frame.pts, frame.time_base = stamp, tick
            container.mux(track.encode(frame))
        container.mux(track.encode())
    return path


def write_images(folder, frames=12, name="frame{}.png", first=1, size=(128, 96)):
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(frames):
        Image.fromarray(spell(index, *size)).save(folder / name.format(first + index))
    return folder
