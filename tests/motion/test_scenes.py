import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from locate_core.errors import InputError
from locate_core.motion.formats import fbx, read_motion
from locate_core.motion.formats.gltf_data import GltfData
from locate_core.motion.formats.rates import rate_of_keys
from locate_core.motion.formats.scene import Channel
from tests.motion.rigs import miss_m
from tests.motion.scenes import gltf, write_fbx, write_gltf


@pytest.mark.parametrize(
    ("style", "interpolation"),
    [("mixamo", "LINEAR"), ("unreal", "STEP"), ("kinect", "CUBICSPLINE")],
)
def test_gltf_gives_the_joints_back(tmp_path, style, interpolation):
    motion = read_motion(write_gltf(tmp_path / "a.gltf", *gltf(style, interpolation=interpolation)))
    assert miss_m(motion) < 0.001 and (motion.fps, motion.doubts) == (30, ())


@pytest.mark.parametrize("fps", [12, 23.976, 24, 29.97, 30, 100, 120, 250])
@pytest.mark.parametrize("frames", [3, 40, 30_000])
def test_the_rate_comes_from_the_keys(fps, frames):
    assert rate_of_keys((np.arange(frames) / fps).astype(np.float32).astype(float)) == fps


def test_sparse_keys_get_frames_between():
    assert rate_of_keys(np.array([0, 7, 12, 31]) / 24) == 24
    assert rate_of_keys(np.array([0.0, 1, 2])) == 30
    assert rate_of_keys(np.array([0.0, 1, 2]), stated=25) == 25


def test_between_keys_tracks_follow_the_standard():
    keys, times = Rotation.random(3, rng=0), np.linspace(0, 2, 9)
    turns = Rotation.from_quat(Channel(np.arange(3.0), keys.as_quat()).at(times))
    assert (turns.inv() * Slerp(range(3), keys)(times)).magnitude().max() < 1e-4
    cubic = np.array([[0, 0, 0], [12, 8, 12]])[..., None] * np.ones(3)  # t cubed, with its slopes
    assert np.allclose(Channel(np.array([0, 2.0]), cubic).at(times)[:, 0], times**3)
    assert Channel(np.array([0, 2.0]), np.eye(3)[:2], stepped=True).at(times)[:, 1].tolist() == [
        0
    ] * 8 + [1]


def test_strided_normalised_and_sparse_arrays(tmp_path):
    data = np.array([32767, 9, -32767, 9, 0, 9, 2, 16384], "<i2").tobytes()
    views = [
        {"buffer": 0, "byteLength": 12, "byteStride": 4},
        {"buffer": 0, "byteOffset": 12, "byteLength": 4},
    ]
    sparse = {
        "count": 1,
        "indices": {"bufferView": 1, "componentType": 5123},
        "values": {"bufferView": 1, "byteOffset": 2},
    }
    accessor = {
        "bufferView": 0,
        "componentType": 5122,
        "count": 3,
        "type": "SCALAR",
        "normalized": True,
        "sparse": sparse,
    }
    path = write_gltf(
        tmp_path / "a.gltf", {"accessors": [accessor], "bufferViews": views, "buffers": [{}]}, data
    )
    assert np.allclose(GltfData(path).accessor(0).ravel(), [1, -1, 0.5], atol=1e-4)


def test_a_buffer_is_read_from_its_own_folder_only(tmp_path):
    document, data = gltf("kinect")
    (folder := tmp_path / "take").mkdir()
    for place in (tmp_path / "secret.bin", folder / "my data.bin"):
        place.write_bytes(data)
    (folder / "link.bin").symlink_to(tmp_path / "secret.bin")
    assert (
        miss_m(read_motion(write_gltf(folder / "a.gltf", document, data, "my%20data.bin"))) < 0.001
    )
    secret = tmp_path / "secret.bin"
    for uri in [
        "../secret.bin",
        "%2e%2e/secret.bin",
        "..\\secret.bin",
        "link.bin",
        str(secret),
        secret.as_uri(),
    ]:
        with pytest.raises(InputError, match="outside its own folder"):
            read_motion(write_gltf(folder / "a.gltf", document, data, uri))
    with pytest.raises(InputError, match=r"needs 'gone\.bin'"):
        read_motion(write_gltf(folder / "a.gltf", document, data, "gone.bin"))


def test_lost_keys_are_bridged_and_other_animations_are_said(tmp_path):
    document, data = gltf("kinect")
    start = document["accessors"][2]["byteOffset"] + 12 * 5
    data[start : start + 24] = np.full(6, np.nan, "<f4").tobytes()
    document["animations"] *= 2
    motion = read_motion(write_gltf(tmp_path / "a.gltf", document, data))
    assert motion.gaps == ((5, 7),) and miss_m(motion, frames=slice(7, None)) < 0.001
    assert "2 animations" in motion.doubts[0]


def test_still_models_and_markers_are_refused_as_such(tmp_path):
    document, data = gltf("kinect")
    with pytest.raises(InputError, match="no animation"):
        read_motion(write_gltf(tmp_path / "a.gltf", document | {"animations": []}, data))
    flat = [node | {"children": []} for node in document["nodes"]]
    with pytest.raises(InputError, match="only markers"):
        read_motion(write_gltf(tmp_path / "a.gltf", document | {"nodes": flat}, data))


@pytest.mark.parametrize(("style", "up", "fps"), [("unreal", "z", 30), ("biped", "y", 120)])
def test_fbx_gives_the_joints_back_at_the_rate_of_its_keys(tmp_path, style, up, fps):
    motion = read_motion(write_fbx(tmp_path / "tä ke.FBX", style, up=up, fps=fps))
    assert miss_m(motion) < 0.001 and (motion.fps, motion.doubts) == (fps, ())


def test_fbx_is_read_from_a_daemonic_worker_and_from_a_thread(tmp_path):
    path = write_fbx(tmp_path / "take.fbx", "kinect")
    with multiprocessing.get_context("spawn").Pool(1) as workers, ThreadPoolExecutor() as threads:
        assert miss_m(workers.apply(read_motion, [path])) < 0.001
        assert miss_m(threads.submit(read_motion, path).result()) < 0.001


@pytest.mark.parametrize("fate", ["import os; os._exit(11)", "import time; time.sleep(60)"])
def test_a_reader_that_crashes_or_hangs_is_one_files_error(tmp_path, monkeypatch, fate):
    (script := tmp_path / "child.py").write_text(fate)
    monkeypatch.setattr(fbx, "_CHILD", script)
    monkeypatch.setattr(fbx, "_PATIENCE_S", 0.1)
    with pytest.raises(InputError, match=r"take\.fbx: is damaged"):
        read_motion(write_fbx(tmp_path / "take.fbx", "kinect"))


def test_the_fbx_and_bvh_of_one_walk_agree(data):
    """They are on different rigs, so it is the bend of the knees that is compared."""

    def knees(name):
        joints = read_motion(data / "motion-formats" / name).joints_at(24)[2:66]
        bones = np.diff(joints[:, [[1, 4, 7], [2, 5, 8]]], axis=2)
        return np.linalg.norm(np.cross(bones[:, :, 0], bones[:, :, 1]), axis=2).ravel()

    assert np.corrcoef(knees("cmu_02_01.bvh"), knees("cmu_02_01_ascii61.fbx"))[0, 1] > 0.9
