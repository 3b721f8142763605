"""Finding the offset between two recordings of one event, from their sound or their motion."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.formats.options import ReadOptions
from locate_core.project.link_edits import kind_of
from locate_core.project.records import Clip, Link
from locate_core.scan import scan
from locate_core.video import open_video
from locate_core.video.sound import PEAK_RATE, read_sound
from locate_core.workflows.feedback import SILENT, Feedback

_MOTION_RATE = 120
_LEAST_CORRELATION = 0.3
_LEAST_LEAD = 1.15  # of the best offset over any other that is half a second away
_THUMBNAIL_PX = 64


class Offset(NamedTuple):
    offset_s: float  # where on the clip's clock the linked recording starts
    source: str  # "sound" or "motion"


def find_offset(clip: Clip, link: Link, feedback: Feedback = SILENT) -> Offset:
    """By sound if both have it, and else by how much moves. It refuses a doubtful match."""
    recordings = [
        (clip.path, clip.options),
        (link.path, ReadOptions(mappings=clip.options.mappings)),
    ]
    sounds = [None if kind_of(path) == "motion" else read_sound(path) for path, _ in recordings]
    if sounds[0] and sounds[1]:
        offset_s = best_offset_s(_onsets(sounds[0].peaks), _onsets(sounds[1].peaks), PEAK_RATE)
        if offset_s is not None:
            return Offset(offset_s, "sound")
    if link.kind != "sound":
        ours, theirs = (_movement(path, options, feedback) for path, options in recordings)
        if (offset_s := best_offset_s(ours, theirs, _MOTION_RATE)) is not None:
            return Offset(offset_s, "motion")
    raise InputError(f"No one offset fits {link.path.name} clearly; set it by hand, at a clap")


def best_offset_s(ours: Floats, theirs: Floats, rate: float) -> float | None:
    """Where `theirs` starts in `ours`, by their correlation over at least half of the shorter."""
    ours, theirs = (np.asarray(series - series.mean(), float) for series in (ours, theirs))
    ones = np.ones(len(ours)), np.ones(len(theirs))

    def summed(first: Floats, second: Floats) -> Floats:
        return np.asarray(signal.correlate(first, second, method="fft"))

    count = summed(*ones).round().clip(1)
    sums = summed(ours, ones[1]), summed(ones[0], theirs)
    spreads = (
        (summed(ours**2, ones[1]) - sums[0] ** 2 / count).clip(0.05 * count * ours.var()),
        (summed(ones[0], theirs**2) - sums[1] ** 2 / count).clip(0.05 * count * theirs.var()),
    )
    covariance = summed(ours, theirs) - sums[0] * sums[1] / count
    scores = covariance / np.sqrt(spreads[0] * spreads[1]).clip(1e-12)
    # A short overlap agrees more easily by chance.
    scores *= np.sqrt(count / count.max()) * (count >= count.max() / 2)
    lags = signal.correlation_lags(len(ours), len(theirs))
    best = scores.argmax()
    peaks = signal.find_peaks(scores)[0]
    rival = scores[peaks[np.abs(peaks - best) > rate / 2]].max(initial=0)
    clear = scores[best] >= max(_LEAST_CORRELATION, _LEAST_LEAD * rival)
    return float(lags[best] / rate) if clear else None


def _onsets(peaks: Floats) -> Floats:
    """How fast it gets louder, which two microphones agree on better than on loudness."""
    loudness = np.log(ndimage.uniform_filter1d(peaks, 5).clip(0) + 0.02 * peaks.max() + 1e-6)
    return np.asarray(ndimage.gaussian_filter1d(np.gradient(loudness).clip(0), 3))


def _movement(path: Path, options: ReadOptions, feedback: Feedback) -> Floats:
    """How much changes from each frame to the next, at `_MOTION_RATE`."""
    if kind_of(path) == "motion":
        result, motion = scan(path, options)
        if not motion:
            raise result.error or InputError("cannot be read", path)
        times_s: Floats = np.arange(len(motion.joints)) / motion.fps
        steps = (np.diff(person.joints, axis=0) for person in (motion, *motion.others))
        change = np.sum([np.linalg.norm(step, axis=-1).mean(1) for step in steps], 0)
    else:
        with open_video(path, options.fps) as video:
            step, pictures = max(video.width // _THUMBNAIL_PX, 1), video.pictures()
            small = (
                picture[::step, ::step].mean(2)
                for _, picture in zip(feedback.track(range(video.frames)), pictures, strict=False)
            )
            change = np.array([np.abs(b - a).mean() for a, b in pairwise(small)])
            times_s = video.times[: len(change) + 1]
    if len(change) < 2:
        raise InputError("is too short to be matched by its motion", path)
    wanted_s = np.arange(0, times_s[-1], 1 / _MOTION_RATE)
    speed = np.interp(wanted_s, (times_s[1:] + times_s[:-1]) / 2, change / np.diff(times_s))
    return np.asarray(ndimage.gaussian_filter1d(np.sqrt(speed), _MOTION_RATE / 30))
