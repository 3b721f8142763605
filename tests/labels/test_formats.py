import json
import math
import random

import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from locate_core.errors import InputError
from locate_core.labels.formats import (
    FORMATS,
    babel,
    documents,
    elan,
    locate,
    read_any,
    read_labels,
    table,
    write_labels,
)
from locate_core.labels.pairing import candidates
from locate_core.labels.span import ClipLabels, LabelSet, Span

EXPECTED = [Span("walk", 0.5, 1.25), Span("café", 61.5, 1234.5)]
LABELS = LabelSet(["walk", "café"], {"a": ClipLabels(EXPECTED, 1300, source="a.npz")})
LOCATE = {"v_https:--host-000012.mp4@3": {"subset": "val", "actions": [[0, 50, 99.0], [13, 9, 3]]}}


@pytest.fixture
def read(tmp_path):
    def of(name, content):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        return read_any(tmp_path / name)

    return of


def babel_take(feat_p="CMU/CMU/01/01_01_poses.npz", **changes):
    whole = {"mul_act": False, "labels": [{"act_cat": ["walk", "move"]}, {"act_cat": None}]}
    return {
        "feat_p": feat_p,
        "dur": 4,
        "url": "x.mp4",
        "seq_ann": whole,
        "frame_ann": None,
    } | changes


@pytest.mark.parametrize(
    "text",
    [
        "clip,label,start,end\na,walk,0.5,1.25\na,café,61.5,1234.5",
        "\ufeffClip;Label;Start;End\r\na;walk;0,5;1,25\r\n;;;\r\na;café;61,5;1.234,5\r\n",
        'sep=,\nMy labels,,\n\nFile name, Action ,Start (s),End (s),\n'
        '"a",walk,.5,1.250\n a ,café,61.5,"1,234.50"',
        "label\tbegin\tend\rwalk\t0:00.5\t00:00:01.25\rcafé\t1:01,5\t20:34.500\r",
        "start_ms|end_ms|class\n500|1250|walk\n61500|1,234,500|café",
        "take,label,start,duration,notes\na,walk,0.5 s,0.75,\"x\ny\"\n# more\na,café,\uff16\uff11.5,1.173e3",
        "clip,label,start,end\n,,s,s\na,walk,0.5,1.25\nclip,label,start,end\na,café,61.5,1234.5\nTotal,,62,9",
        "id,label,start_frame,end_frame,start_time,end_time\n1,walk,5,9,0.5,1.25\n2,café,9,99,61.5,1234.5",
    ],
)  # fmt: skip
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, text):
    assert read("a.csv", text).clips == {"a": ClipLabels(EXPECTED)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,walk,0,1", "no header row"),
        ("clip,label,start,end\na,walk,0,5,1,5", "line 2: it has more cells"),
        ("clip,label,start,end\n\na,walk,0,soon", "line 3: 'soon' is not a number"),
        ("clip,label,start,end\na,walk,0,nan", "'nan' is not a number"),
        ("clip,label,start,end\na,walk,0,00:00:01:12", "is not a number of seconds, or mm:ss"),
        ("clip,label,start,end\na,walk,0,1:75", "is not a number of seconds, or mm:ss"),
        ("clip,label,start,end\na,,0,1", "line 2: its label is empty"),
        ("clip,label,start,end\n,run,1,2", "line 2: its clip is empty"),
        ("clip;label;start;end\na;walk;0.5;1,234", "decimal mark or a thousands separator"),
        ("label;start_ms;end_ms\nwalk;0;1,234", "decimal mark or a thousands separator"),
        ("label;start_frame;end_frame\nwalk;1.000;2.000", "decimal mark or a thousands separator"),
        ("label,start,end,end\nwalk,0,1,2", "two columns called 'end'"),
        ('label,start,end,note\nwalk,0,1,"oh\nrun,1,2,', "a quote on or above it"),
        ("label,start_frame,end_frame\nwalk,0,1.5", "whole number of frames"),
        ("label,start,end\nwalk,0,1e30", "past the limit"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=f"a.csv: .*{cause}"):
        read("a.csv", text)


def test_a_formula_is_written_as_text():
    labels = LabelSet([], {"@a": ClipLabels([Span("=1+1", 0, 1, author="-x")])})
    assert table.dumps(labels).splitlines()[1] == "'@a,'=1+1,0.000000,1.000000,'-x,,,"


names = st.text(st.characters(exclude_categories=("C", "Z")), min_size=1, max_size=6)


@pytest.mark.parametrize("name", FORMATS)
@given(
    key=names,
    spans=st.lists(
        st.tuples(names, st.integers(0, 9999), st.integers(1, 999), names), min_size=1, max_size=5
    ),
)
def test_any_text_and_any_millisecond_come_back(tmp_path, name, key, spans):
    own = [
        Span(label, start / 1000, (start + n) / 1000, author=who) for label, start, n, who in spans
    ]
    path = write_labels(
        tmp_path / f"x{FORMATS[name].suffix}", LabelSet([], {key: ClipLabels(own)}), name
    )

    def facts(found):
        return sorted((s.label, s.start_s, s.end_s, s.author) for s in found)

    assert facts(read_labels(path).clips[key].spans) == facts(own)


def test_babel_s_takes_with_no_frame_labels(read):
    several = {"mul_act": True, "labels": [{"act_cat": ["run"]}]}
    labels = read("b.json", {"1": babel_take(), "2": babel_take("b.npz", seq_ann=several)})
    one, other = labels.clips["CMU/CMU/01/01_01_poses"], labels.clips["b"]
    assert (one.spans, one.labelled_s) == ([Span("walk", 0, 4), Span("move", 0, 4)], 0)
    assert (other.spans, other.labelled_s, labels.terms) == ([], 0, [babel.TERMS])


def test_activitynet_s_subsets_cut_lists_and_reversed_spans(read):
    spans = [{"label": "walk", "segment": ["1", 2]}, {"label": "run", "segment": [3, 3]}]
    clips = {
        "a": {"subset": "Val", "maybe_truncated": True, "annotations": spans},
        "b": {"annotations": []},
    }
    labels = read("l.json", "\ufeff" + json.dumps({"database": clips}))
    assert labels.clips["a"] == ClipLabels([Span("walk", 1, 2)], None, "validation", 2)
    assert (labels.clips["b"].labelled_s, labels.terms) == (math.inf, [])
    assert labels.notes == ["Left out 1 reversed or empty span, the first in a"]


def test_locate_s_file_is_timed_by_babel_s_beside_it(read, tmp_path):
    assert read("BT_action.json", LOCATE).clips["000012"].unit == "percent"
    with pytest.raises(InputError, match="percent of each take"):
        read_labels(tmp_path / "BT_action.json")
    read("val.json", {"12": babel_take()})
    clip = read_labels(tmp_path / "BT_action.json").clips["CMU/CMU/01/01_01_poses"]
    assert (clip.spans, clip.subset, clip.duration_s) == ([Span("walk", 2, 4)], "validation", 4)


def test_results_are_never_taken_for_the_truth(read, tmp_path):
    assert read("r.json", {"results": {"a": []}}).model == "r.json"
    with pytest.raises(InputError, match="a model's results"):
        read_labels(tmp_path / "r.json")


@pytest.mark.parametrize(
    "text", ["4,30,60,2\n", "Take 1,,,\n,,,\r\n4.0; 3E+01; 60; 2\r\n\n", "4  30 60"]
)
def test_pku_mmd_s_labels(read, tmp_path, text):
    expected = {"0002-L": ClipLabels([Span("check time", 1, 2)])}
    assert read("0002-L.txt", text).clips == read_labels(tmp_path).clips == expected


@pytest.mark.parametrize("text", ["52,30,60,2", ",30,60,2", "4,30,60,2\n4,x,60,2", "4,30.5,60,2"])
def test_a_wrong_pku_mmd_line_is_named(read, text):
    with pytest.raises(InputError, match=r"line \d is not"):
        read("0002-L.txt", text)


def test_elan_as_another_program_writes_it(tmp_path):
    document = pympi.Elan.Eaf()
    document.add_linked_file("file:///data/my%20take.mp4", mimetype="video/mp4", time_origin="1000")
    document.add_tier("nod", ann="kim")
    document.add_annotation("nod", 0, 500, "")
    document.add_annotation("default", 250, 750, "walk")
    document.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    document.add_tier("remarks", "gloss", "default")
    document.add_ref_annotation("remarks", "default", 300, "slowly")
    document.to_file(str(tmp_path / "x.eaf"))
    labels = read_labels(tmp_path / "x.eaf")
    assert labels.clips["my take"].spans == [Span("nod", 1, 1.5), Span("walk", 1.25, 1.75)]
    assert labels.clips["my take"].spans[0].author == "kim"
    assert (labels.clips["my take"].annotations[-1].value, labels.notes) == ("slowly", [])


def test_a_folder_s_bad_file_is_named_and_the_rest_are_read(tmp_path):
    write_labels(tmp_path / "a.eaf", LABELS)
    (tmp_path / "b.eaf").write_text("<oops")
    labels = read_labels(tmp_path)
    assert (labels.clips["a"].spans, "b.eaf: not XML" in labels.notes[0]) == (EXPECTED, True)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("x.json", "[" * 100_000, "nested"),
        ("x.json", '{"database": {"a": {"annotations": []}, "a": {}}}', "two entries called 'a'"),
        (
            "x.json",
            '{"database": {"a": {"annotations": [{"label": "x"}]}}}',
            "a/annotations/0/segment",
        ),
        ("x.json", '{"a": {"actions": [[20, 0, 1]]}}', "not one of BT20's"),
        ("x.json", " ", "is empty"),
        ("x.eaf", '<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT/>', "DOCTYPE"),
        ("x.eaf", "<a>" * 100_000 + "</a>" * 100_000, "not an ELAN file"),
        ("x.xlsx", "PK", "not a label file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_is_refused_with_its_cause(read, name, text, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(name, text)


@pytest.mark.parametrize("name", ["x.json", "x.csv", "x.eaf"])
def test_a_file_past_the_limits_is_refused(tmp_path, monkeypatch, name):
    path = write_labels(tmp_path / name, LABELS)
    for module, limit in ((documents, "MAX_VALUES"), (table, "MAX_ROWS"), (elan, "MAX_ELEMENTS")):
        monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="more than the limit of 2"):
        read_labels(path)
    with path.open("ab") as stream:
        stream.truncate(documents.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read_labels(path)


@pytest.mark.parametrize("name", [*FORMATS, "locate", "pkummd"])
def test_a_mangled_file_is_read_or_refused(tmp_path, name):
    if name in FORMATS:
        path = write_labels(tmp_path / f"x{FORMATS[name].suffix}", LABELS, name)
    else:
        path = tmp_path / ("x.json" if name == "locate" else "x.txt")
        path.write_text(json.dumps(LOCATE) if name == "locate" else "4,30,60,2\n9,70,80,1\n")
    whole, chance, refused = path.read_bytes(), random.Random(0), 0
    scraps = [
        *b'" , ; \n : . - e999 9e99 1e-320 null [] {} < & \x00 \xff \\ud800 NaN'.split(b" "),
        b"",
    ]
    for _ in range(400):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.choice([0, 1, 5])] = chance.choice(scraps)
        path.write_bytes(data)
        try:
            read_any(path)
        except InputError as error:
            refused += error.path == path
    assert 100 < refused < 400


def test_names_pair_with_files():
    names = {
        "a": "/d/x/a.npz",
        "a.bvh": "/d/y/a.bvh",
        "s": "/d/Rub/rub 1/0001_stageii.npz",
        "é": "/é.mp4",
    }
    clips = {
        "a": ClipLabels([], source="other/y/a.bvh"),
        "babel": ClipLabels([], source="BMLrub/BioMotionLab/rub_1/0001_poses.npz"),
        "stranger": ClipLabels([], source="BMLrub/BioMotionLab/rub_2/0001_poses.npz"),
        "E\u0301.MP4": ClipLabels([]),
    }
    assert list(candidates(clips, names).values()) == [["a.bvh"], ["s"], [], ["é"]]


def test_the_published_files(data):
    formats, bt20 = data / "motion-formats", read_labels(data / "cmu" / "bt20.json")
    assert (len(bt20.subset("training")), len(bt20.subset("validation"))) == (737, 173)
    assert list(locate.CLASSES) == bt20.classes
    excerpt = read_any(formats / "locate_BT_action_excerpt.json")
    assert (len(excerpt.clips), excerpt.clips["001048"].spans) == (20, [Span("stand", 84.7, 86.4)])
    assert read_labels(formats / "babel_format_labelled_record.json").classes[:2] == [
        "stand",
        "walk",
    ]
