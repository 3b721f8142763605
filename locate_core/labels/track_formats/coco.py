"""COCO detection JSON: an image for each frame that has a box, and one category, "person"."""

import json
from typing import Any

from locate_core.labels.track_formats.records import TrackSet, actions_at
from locate_core.video.video import VideoInfo


def dumps(contents: TrackSet) -> str:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for video_id, (video, tracks, _) in enumerate(contents.videos, 1):
        boxes = [track.boxes(video.frames) for track in tracks]
        frames = sorted(set().union(*boxes))
        image_ids = {frame: number for number, frame in enumerate(frames, len(images) + 1)}
        images += [
            {
                "id": number,
                "file_name": _file_name(video, frame),
                "width": video.width,
                "height": video.height,
                "video_id": video_id,
                "frame_id": frame,
            }
            for frame, number in image_ids.items()
        ]
        for track_id, track in enumerate(tracks, 1):
            for frame, (x1, y1, x2, y2) in boxes[track_id - 1].items():
                annotations.append(
                    {
                        "id": len(annotations) + 1,  # pycocotools takes 0 for "no match"
                        "image_id": image_ids[frame],
                        "category_id": 1,
                        "bbox": [round(value, 2) for value in (x1, y1, x2 - x1, y2 - y1)],
                        "area": round((x2 - x1) * (y2 - y1), 2),
                        "iscrowd": 0,
                        "attributes": {
                            "track_id": track_id,
                            "actions": actions_at(track.actions, video, frame),
                        },
                    }
                )
    return json.dumps(
        {
            "info": {"description": "Actor boxes from LocATe Studio"},
            "licenses": [],
            "categories": [{"id": 1, "name": "person", "supercategory": "person"}],
            "videos": [
                {"id": n, "name": video.name} for n, (video, _, _) in enumerate(contents.videos, 1)
            ],
            "images": images,
            "annotations": annotations,
        }
    )


def _file_name(video: VideoInfo, frame: int) -> str:
    return (
        f"{video.name}/{video.image_names[frame] if video.image_names else f'frame_{frame:06}.png'}"
    )
