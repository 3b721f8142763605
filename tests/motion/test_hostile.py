"""Files past the limits, and damaged ones: each gives a take or an InputError, and nothing else."""

import copy
import io
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from locate_core.errors import InputError
from locate_core.motion.export import ExportOptions, export_take
from locate_core.motion.formats import may_be_motion, read_motion
from tests.motion.rigs import bvh_text, known_motion
from tests.motion.scenes import gltf, write_fbx, write_gltf
from tests.motion.takes import humanml3d_features, kinect, save, write_pku

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
EXAMPLES = int(os.environ.get("LOCATE_FUZZ_EXAMPLES", 60))
BVH, GLTF = bvh_text("kinect"), gltf("kinect")
WORDS = [
    "",
    "{",
    "}",
    "0",
    "-1",
    "1e8",
    "1e-320",
    "1e999",
    "nan",
    "ROOT",
    "JOINT",
    "End",
    "CHANNELS",
    "OFFSET",
    "MOTION",
    "\n",
    "é\0",
]
VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2**31,
    10**30,
    1e300,
    float("nan"),
    "",
    "x",
    [],
    [0],
    [[]],
    {},
    {"0": 0},
]


def opens_or_is_refused(path):
    may_be_motion(path)
    try:
        motion = read_motion(path)
    except InputError as error:
        assert error.path == path and "\n" not in str(error) and len(error.cause) < 400
    else:
        assert np.isfinite(motion.joints).all() and motion.frames


@pytest.fixture(scope="module")
def seeds(tmp_path_factory, sample):
    folder, joints = tmp_path_factory.mktemp("seeds"), known_motion()[1][:6]
    (folder / "a.bvh").write_text(BVH)
    save(folder / "joints.npz", joints=joints, fps=30)
    save(folder / "a.smpl", smplVersion=0, frameRate=30, bodyPose=np.zeros((2, 24, 3)))
    np.save(folder / "a.npy", humanml3d_features()[0][:3])
    write_pku(folder / "a.txt", np.stack([kinect(joints)] * 2, 1))
    write_fbx(folder / "a.fbx", "kinect")
    for name in ("a.glb", "amass.npz"):
        export_take(sample, folder / name, ExportOptions(end_s=0.1))
    return folder


@pytest.mark.parametrize(
    "name", ["a.bvh", "a.glb", "a.npy", "a.smpl", "a.txt", "amass.npz", "joints.npz", "a.fbx"]
)
def test_damaged_bytes(seeds, name):
    whole, random = (seeds / name).read_bytes(), np.random.default_rng(0)
    for _ in range(EXAMPLES // (8 if name == "a.fbx" else 1)):
        data = bytearray(whole)
        for place in (random.random(random.integers(1, 4)) ** 3 * len(data)).astype(int):
            place = random.choice([place, len(whole) - 1 - place])
            data[place : place + random.choice([1, 1, 1, 0, 9, len(data)])] = random.bytes(1)
        (path := seeds / f"damaged-{name}").write_bytes(data)
        opens_or_is_refused(path)


@settings(max_examples=2 * EXAMPLES)
@given(st.lists(st.tuples(st.integers(0, 330), st.sampled_from(WORDS)), min_size=1, max_size=3))
def test_changed_words_in_a_bvh(seeds, changes):
    words = BVH.replace("\n", " \n ").split(" ")
    for place, word in changes:
        words[place * 3 // 2] = word
    (path := seeds / "words.bvh").write_text(" ".join(words), "utf-8")
    opens_or_is_refused(path)


@settings(max_examples=3 * EXAMPLES)
@given(st.randoms(), st.sampled_from(VALUES))
def test_changed_values_in_a_gltf(seeds, random, value):
    document = copy.deepcopy(GLTF[0])
    owner, key = document, random.choice([key for key in document if key != "buffers"])
    while isinstance(owner[key], dict | list) and owner[key] and random.random() < 0.9:
        owner = owner[key]
        key = random.choice(list(owner) if isinstance(owner, dict) else range(len(owner)))
    owner[key] = value
    opens_or_is_refused(write_gltf(seeds / "values.gltf", document, GLTF[1]))


@settings(max_examples=2 * EXAMPLES)
@given(
    st.sampled_from(
        [
            "poses",
            "trans",
            "betas",
            "gender",
            "mocap_framerate",
            "joints",
            "bodyPose",
            "smplVersion",
        ]
    ),
    st.sampled_from([(), (0,), (1,), (3, 0), (0, 156), (3, 3), (3, 156), (3, 22, 3), (3, 1, 1, 3)]),
    st.sampled_from([0, 1e30, np.nan, -1, "x", True, 1j]),
)
def test_changed_arrays(seeds, key, shape, value):
    name = {"joints": "joints.npz", "bodyPose": "a.smpl", "smplVersion": "a.smpl"}.get(
        key, "amass.npz"
    )
    with np.load(seeds / name) as arrays:
        opens_or_is_refused(
            save(seeds / f"arrays-{name}", **{**arrays, key: np.full(shape, value)})
        )


def header_only(shape, descr="<f8"):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        stream, {"descr": descr, "fortran_order": False, "shape": shape}
    )
    return stream.getvalue()


def test_a_pickled_array_is_not_opened(tmp_path):
    with pytest.raises(InputError, match="'joints' is a pickle"):
        read_motion(save(tmp_path / "a.npz", joints=np.array([{}], object), fps=30))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap a process's memory")
def test_files_past_the_limits_are_refused_under_2_gb(tmp_path):
    (tmp_path / "frames.bvh").write_text(BVH.replace("Frames: 40", "Frames: 999999999"))
    (tmp_path / "deep.bvh").write_text(
        "ROOT a { " + "JOINT b { " * 100_000 + BVH[BVH.index("MOTION") :]
    )
    (tmp_path / "bytes.npy").write_bytes(header_only((10**7, 22, 3), "|u1"))
    with zipfile.ZipFile(save(tmp_path / "bomb.npz", fps=30), "a") as archive:
        archive.writestr("joints.npy", header_only((10**9, 22, 3)))
    for name, size in [("huge.fbx", 2**31), ("line.bvh", 2**29)]:
        (tmp_path / name).write_text(BVH)
        os.truncate(tmp_path / name, size)
    (tmp_path / "items.gltf").write_text("[" + "[]," * 3_000_000 + "0]")
    document, data = copy.deepcopy(GLTF)
    data[4 * 39 : 4 * 40] = np.float32(1e8).tobytes()
    write_gltf(tmp_path / "long.gltf", document, data)
    document["accessors"][0] = {"componentType": 5126, "count": 10**10, "type": "SCALAR"}
    write_gltf(tmp_path / "zeros.gltf", document, data)
    script = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
from locate_core.motion.formats import InputError, read_motion
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read_motion(path)
    except InputError as error:
        print(error)
"""
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run(
        [sys.executable, "-c", script, tmp_path],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | threads,
    )
    causes = [line.rpartition(": ")[2] for line in run.stdout.splitlines()]
    assert len(causes) == 9 and all("limit" in cause for cause in causes), run.stdout
