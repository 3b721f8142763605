"""How large a take may be. Each limit is checked before the memory is spent."""

from locate_core.errors import InputError

MAX_FRAMES = 2_000_000  # over two hours at 250 fps
MIN_FPS, MAX_FPS = 1.0, 2000.0
MAX_DURATION_S = 24 * 3600
MAX_NODES = 1000  # joints of one file, and so also how deep they nest
MAX_VALUES = 150_000_000  # frames times channels: an hour at 120 fps with 115 joints
MAX_FILE_BYTES = 2**30


def check_size(frames: float, channels: int = 0) -> None:
    if frames > MAX_FRAMES:
        raise InputError(f"has {frames:,.0f} frames; the limit is {MAX_FRAMES:,}")
    if frames * channels > MAX_VALUES:
        raise InputError(
            f"{frames:,.0f} frames of {channels:,} channels pass the limit of {MAX_VALUES:,} values"
        )


def check_rate(fps: float) -> None:
    if not MIN_FPS <= fps <= MAX_FPS:
        raise InputError(f"the frame rate must be {MIN_FPS:g} to {MAX_FPS:g}, not {fps:g}")


def check_nodes(count: int) -> None:
    if count > MAX_NODES:
        raise InputError(f"has more joints than the limit of {MAX_NODES:,}")
