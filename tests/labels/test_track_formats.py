import csv
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from locate_core.errors import InputError
from locate_core.labels.span import Span
from locate_core.labels.track_formats import VideoTracks, read_tracks, write_tracks
from locate_core.labels.tracks import Keyframe, Track
from locate_core.video.video import VideoInfo

VIDEO = VideoInfo("clip.mp4", 320, 240, np.arange(61) / 20)
ODD = '<b>"sit" & wait</b>'
TRACKS = [
    Track(
        (
            Keyframe(2, (0, 20, 50, 120)),
            Keyframe(25, (100.5, 30, 170, 140.25)),
            Keyframe(30, None),
            Keyframe(38, (200, 40, 250, 150)),
        ),
        (Span("walk", 0.1, 1.2), Span(ODD, 0.9, 1.5)),
    ),
    Track(
        (Keyframe(0, (5, 5, 25, 45)), Keyframe(44, (290, 190, 320, 240)), Keyframe(45, None)),
        (Span("walk", 1, 2.25),),
    ),
]
SHOWN = {
    (n, frame): box for n, track in enumerate(TRACKS) for frame, box in track.boxes(60).items()
}


def export(folder, name, tracks=TRACKS, **options):
    write_tracks(folder / name, [VideoTracks(VIDEO, tracks)], **options)
    return folder / name


def assert_shown(boxes, expected=SHOWN):
    assert boxes.keys() == expected.keys()
    assert all(np.allclose(boxes[key], box, atol=0.06) for key, box in expected.items())


def boxes_of(tracks):
    return {
        (n, frame): box for n, track in enumerate(tracks) for frame, box in track.boxes(60).items()
    }


def test_datumaro_reads_cvat_as_it_is_on_screen(tmp_path):
    datumaro = pytest.importorskip("datumaro")
    items = datumaro.Dataset.import_from(str(export(tmp_path, "annotations.xml")), "cvat")
    shapes = {
        (shape.attributes["track_id"], item.attributes["frame"]): shape
        for item in items
        for shape in item.annotations
        if not shape.attributes["outside"]
    }
    assert_shown({key: shape.points for key, shape in shapes.items()})
    assert [shapes[0, frame].attributes["walk"] for frame in (23, 24)] == [True, False]


def test_motmetrics_reads_mot_as_it_is_on_screen(tmp_path):
    table = pytest.importorskip("motmetrics").io.loadtxt(
        export(tmp_path, "gt.txt"), min_confidence=1
    )
    assert_shown(
        {
            (n - 1, f - 1): (r.X, r.Y, r.X + r.Width, r.Y + r.Height)
            for (f, n), r in table.iterrows()
        }
    )


def test_pycocotools_scores_the_screens_boxes_as_perfect(tmp_path):
    truth = pytest.importorskip("pycocotools.coco").COCO(export(tmp_path, "coco.json"))
    ids = {image["frame_id"]: number for number, image in truth.imgs.items()}
    guesses = [
        {"image_id": ids[frame], "category_id": 1, "score": 1, "bbox": [x1, y1, x2 - x1, y2 - y1]}
        for (_, frame), (x1, y1, x2, y2) in SHOWN.items()
    ]
    scorer = pytest.importorskip("pycocotools.cocoeval").COCOeval(
        truth, truth.loadRes(guesses), "bbox"
    )
    scorer.evaluate(), scorer.accumulate(), scorer.summarize()
    assert (scorer.stats[0], len(truth.anns)) == (pytest.approx(1), len(SHOWN))


def test_ava_lists_each_action_at_whole_seconds(tmp_path):
    rows = list(
        csv.reader(export(tmp_path, "ava.csv", classes=["run", "walk"]).read_text().splitlines())
    )
    assert [[*row[:2], *row[6:]] for row in rows] == [
        ["clip", "0001", "3", "0"],
        ["clip", "0001", "2", "0"],
        ["clip", "0001", "2", "1"],
        ["clip", "0002", "2", "1"],
    ]
    assert np.array(rows[3][2:6], float) * [320, 240, 320, 240] == pytest.approx(
        SHOWN[1, 40], abs=0.01
    )
    assert 'name: "walk"\n  id: 2' in (tmp_path / "ava.csv.pbtxt").read_text()
    with pytest.raises(InputError, match=r"ava\.csv: .*label the tracks first"):
        export(tmp_path, "ava.csv", [replace(TRACKS[0], actions=())])


def test_cvat_brings_actions_back_even_from_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "task.zip", "w") as archive:
        archive.write(export(tmp_path, "out.xml"), "annotations.xml")
    tracks = read_tracks(tmp_path / "task.zip", VIDEO).tracks
    assert [track.actions for track in tracks] == [track.actions for track in TRACKS]
    assert len(tracks[0].keyframes) < 9


boxes = st.builds(
    lambda x, w: (x, x / 3, x + w, x + 2.0 * w), st.integers(0, 99), st.integers(5, 60)
)


@pytest.mark.parametrize("name", ["out.xml", "out.txt"])
@given(st.dictionaries(st.integers(1, 59), boxes | st.none(), max_size=6), boxes)
def test_any_track_comes_back(tmp_path, name, keys, first):
    track = Track(tuple(Keyframe(*key) for key in sorted((keys | {0: first}).items())))
    back = boxes_of(read_tracks(export(tmp_path, name, [track]), VIDEO).tracks)
    assert back.keys() == boxes_of([track]).keys()
    assert all(np.allclose(back[key], box, atol=0.3) for key, box in boxes_of([track]).items())


def test_sparse_cvat_is_interpolated_as_cvat_does(tmp_path):
    (tmp_path / "in.xml").write_text(
        """<annotations><track id="0" label="Dance">
        <box frame="10" outside="1" keyframe="1" xtl="20" ytl="0" xbr="40" ybr="9"/>
        <box frame="0" outside="0" keyframe="1" xtl="0" ytl="0" xbr="20" ybr="9">
        <attribute name="Action">spin</attribute></box></track>
        <track id="1" label="floor"><polygon frame="0" points="0,0;1,1;2,0"/></track></annotations>"""
    )
    result = read_tracks(tmp_path / "in.xml", VIDEO)
    (track,) = result.tracks
    assert (track.box_at(5), track.box_at(10)) == (pytest.approx((10, 0, 30, 9)), None)
    assert track.actions == (Span("Dance", 0, 0.5), Span("spin", 0, 0.5))
    assert "1 track of shapes other than boxes" in result.notes[0]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeffMy tracks\r\n\r\nframe,id,x,y,w,h\r\n" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " "),
        lambda text: "\n".join(text.replace(",", ", ").splitlines()[::-1]),
    ],
)
def test_mot_as_people_save_it(tmp_path, resave):
    path = export(tmp_path, "gt.txt")
    path.write_bytes(resave(path.read_text()).encode())
    assert_shown(boxes_of(read_tracks(path, VIDEO).tracks))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no boxes"),
        ("1,1,5,5,9,9\n2,1,5,5", "line 2 is not"),
        ("1,1,5,5,9,9\n2,1,5,nan,9,9", "line 2 is not"),
        ("0,1,5,5,9,9", "frame 0"),
        ("61,1,5,5,9,9", "past the end of clip.mp4"),
        ("1e300,1,5,5,9,9", "past the end of clip.mp4"),
        ("1,-1,5,5,9,9", "detections with no ids"),
        ("1,1,5,5,9,9\n1,1,6,6,9,9", "a second box"),
        ("<annotations><track>", "not CVAT for video XML"),
        ('<a><track><box frame="1"/></track></a>', "a box has no 'xtl'"),
        ('<a><image id="0"/></a>', "is CVAT for images"),
        (
            "<a><meta><original_size><width>8</width><height>6</height></original_size></meta></a>",
            "8×6",
        ),
        ('<!DOCTYPE a [<!ENTITY x SYSTEM "in.txt">]><a>&x;</a>', "not CVAT for video XML"),
    ],
)
def test_faults_are_named(tmp_path, content, cause):
    (tmp_path / "in.txt").write_text(content)
    with pytest.raises(InputError, match=rf"in\.txt: .*{cause}"):
        read_tracks(tmp_path / "in.txt", VIDEO)


def test_only_some_formats_hold_several_videos(tmp_path):
    both = [VideoTracks(VIDEO, TRACKS), VideoTracks(replace(VIDEO, name="other.mp4"), TRACKS[:1])]
    write_tracks(tmp_path / "out.json", both)
    images = json.loads((tmp_path / "out.json").read_text())["images"]
    assert (
        len({image["id"] for image in images})
        == len({image["file_name"] for image in images})
        == 110
    )
    with pytest.raises(InputError, match="holds one video, not 2"):
        write_tracks(tmp_path / "out.xml", both)
