"""Recordings of one event that flash, click and jump at known times."""

from fractions import Fraction

import av
import numpy as np

from locate_core.body.skeleton import rest_joints

FPS, SAMPLE_RATE = 25, 48_000


def clap_frames(seconds):
    """At uneven times, so that only one offset fits."""
    frames = np.cumsum(np.random.default_rng(0).integers(12, 40, int(seconds * 3)))
    return frames[frames < seconds * FPS]


def _clicks(claps, first, frames):
    samples = np.zeros(frames * SAMPLE_RATE // FPS, np.float32)
    burst = 0.8 * np.cos(np.arange(240) * 2 * np.pi * 2000 / SAMPLE_RATE)
    for frame in claps[(claps >= first) & (claps < first + frames)]:
        start = (frame - first) * SAMPLE_RATE // FPS
        samples[start : start + len(burst)] = burst
    return samples


def _mux_sound(container, track, samples, start_s=0):
    frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
    frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
    frame.pts = start_s * SAMPLE_RATE
    container.mux([*track.encode(frame), *track.encode()])


def write_video(path, claps, frames, first=0, *, sound=True, start_s=0):
    """It begins at frame `first` of the event, and its timestamps at `start_s`."""
    with av.open(str(path), "w") as container:
        track = container.add_stream("libx264", FPS, {"preset": "ultrafast", "threads": "1"})
        track.codec_context.width, track.codec_context.height = 96, 64
        audio = sound and container.add_stream("aac", SAMPLE_RATE, layout="mono")
        for index in range(frames):
            picture = np.full(
                (64, 96, 3), 255 if first + index in claps else (40, 70, 90), np.uint8
            )
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = start_s * FPS + index, Fraction(1, FPS)
            container.mux(track.encode(frame))
        container.mux(track.encode())
        if audio:
            _mux_sound(container, audio, _clicks(claps, first, frames), start_s)
    return path


def write_sound(path, claps, frames, first=0):
    with av.open(str(path), "w") as container:
        track = container.add_stream("pcm_s16le", SAMPLE_RATE, layout="mono")
        _mux_sound(container, track, _clicks(claps, first, frames))
    return path


def write_take(path, claps, frames):
    """The body is 20 cm higher on each clap's frame."""
    joints = np.tile(rest_joints(), (frames, 1, 1))
    joints[claps[claps < frames], :, 1] += 0.2
    np.savez(path, joints=joints, fps=float(FPS))
    return path
