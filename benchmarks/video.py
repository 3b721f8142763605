"""Opening and scrubbing an hour of 1080p, beside OpenCV: python -m benchmarks.video"""

import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2

from locate_core.video import first_picture, open_video
from tests.video.clips import read_index, write_clip

GOP, FRAMES = 250, 90_000


def write_hour(folder):
    """One group of pictures, with B-frames, over and over."""
    part, path = write_clip(folder / "part.mp4", GOP, size=(1920, 1080)), folder / "hour.mp4"
    with av.open(str(path), "w") as hour:
        for repeat in range(FRAMES // GOP):
            with av.open(str(part)) as source:
                original = source.streams.video[0]
                track = hour.streams.video[0] if repeat else hour.add_stream_from_template(original)
                for packet in filter(lambda packet: packet.size, source.demux(original)):
                    packet.pts += repeat * original.duration
                    packet.dts += repeat * original.duration
                    packet.stream = track
                    hour.mux(packet)
    return path


def cpu_ms(work, *arguments):
    before = time.process_time()
    result = work(*arguments)
    return 1000 * (time.process_time() - before), result


def main():
    with TemporaryDirectory() as folder:
        path = write_hour(Path(folder))
        first_ms, _ = cpu_ms(first_picture, path)
        index_ms, video = cpu_ms(open_video, path)
        print(
            f"First picture {first_ms:.0f} ms; index of {video.frames:,} frames {index_ms:.0f} ms"
        )
        capture = cv2.VideoCapture(str(path))

        def opencv(index):
            if capture.get(cv2.CAP_PROP_POS_FRAMES) != index:
                capture.set(cv2.CAP_PROP_POS_FRAMES, index)
            return cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2RGB)

        for name, wanted in {
            "Jumping": random.Random(0).sample(range(FRAMES), 12),
            "Stepping forward": range(50_000, 50_100),
            "Stepping back": range(70_120, 70_090, -1),
        }.items():
            costs = []
            for read in (video.frame, opencv):
                ms, found = cpu_ms(list, (read_index(read(index)) for index in wanted))
                exact = found == [index % GOP for index in wanted]
                costs.append(f"{ms / len(wanted):.1f} ms{'' if exact else ' (wrong frames)'}")
            print(f"{name}: {costs[0]} a frame; OpenCV {costs[1]}")
        video.close()
        capture.release()


if __name__ == "__main__":
    main()
