"""The paper's benchmarks, on trees laid out as the downloads are."""

import json

import numpy as np
import pytest

from locate_core.motion.formats.options import ReadOptions
from locate_core.training.data.benchmarks import read_benchmark
from locate_core.training.data.sources import from_folder
from tests.synthetic import settings

QUICK = settings("schedule.steps=2")


def babel_take(feat_p, timed=None, several=True, categories=("walk",)):
    frames = [
        {"act_cat": names, "start_t": start, "end_t": end} for names, start, end in timed or ()
    ]
    return {
        "url": "video.mp4",
        "feat_p": feat_p,
        "dur": 4.0,
        "seq_ann": {"mul_act": several, "labels": [{"act_cat": list(categories)}]},
        "frame_ann": timed and {"labels": frames},
    }


@pytest.fixture
def downloads(tmp_path, sample):
    files = [
        "BioMotionLab_NTroje/rub001/0001_walk_poses.npz",
        "BioMotionLab_NTroje/rub002/0001_walk_poses.npz",
        "ACCAD/Male2Running_c3d/C3_-_run_stageii.npz",
        "CMU/01/01_01_poses.npz",
        "CMU/01/01_02_poses.npz",
        "KIT/3/jump_poses.npz",
    ]
    with np.load(sample) as take:
        for number, name in enumerate(files):
            part = {key: take[key][240 * number : 240 * (number + 1)] for key in ("poses", "trans")}
            (tmp_path / "amass" / name).parent.mkdir(parents=True, exist_ok=True)
            np.savez(tmp_path / "amass" / name, mocap_framerate=60.0, **part)
    np.savez(tmp_path / "amass" / "CMU" / "01" / "shape.npz", betas=np.zeros(16))
    running = [
        (["run", "jog", "forward movement"], 0, 2),
        (["touching body part"], 2, 3),
        (None, 3, 4),
    ]
    splits = {
        "train": [
            babel_take("BMLrub/BioMotionLab_NTroje/rub001/0001_walk_poses.npz", [(["walk"], 0, 4)]),
            babel_take("BMLrub/BioMotionLab_NTroje/rub003/0001_walk_poses.npz", [(["walk"], 0, 4)]),
            babel_take("ACCAD/ACCAD/Male2Running_c3d/C3 - run_poses.npz", running),
            babel_take("CMU/CMU/01/01_01_poses.npz"),
            babel_take("CMU/CMU/01/01_02_poses.npz", several=False, categories=["hop"]),
        ],
        "val": [babel_take("KIT/KIT/3/jump_poses.npz", [(["jump"], 1, 2)])],
    }
    (tmp_path / "babel" / "babel_v1.0_release").mkdir(parents=True)
    for name, takes in splits.items():
        (tmp_path / "babel" / "babel_v1.0_release" / f"{name}.json").write_text(
            json.dumps(dict(enumerate(takes)))
        )
    return tmp_path


def labels_by_take(data):
    return {
        take.key.split("/")[-1]: ([s.label for s in take.spans], take.labelled_s > 0)
        for take in data.training
    }


def test_bt20_groups_categories_and_trusts_only_frame_labels_for_background(downloads):
    data = from_folder(
        downloads / "amass", read_benchmark("bt20", downloads / "babel"), ReadOptions()
    )
    assert labels_by_take(data) == {
        "0001_walk_poses": (["walk"], True),
        "C3 - run_poses": (["run", "touch body part"], True),
        "01_01_poses": ([], False),
        "01_02_poses": (["jump"], False),
    }
    assert list(data.unmatched) == ["BMLrub/BioMotionLab_NTroje/rub003/0001_walk_poses"]


def test_bt60_keeps_categories_apart(downloads):
    labels = read_benchmark("bt60", downloads / "babel")
    data = from_folder(downloads / "amass", labels, ReadOptions())
    assert len(labels.classes) == 60
    assert [labels.classes[n] for n in (39, 57, 59)] == ["wave", "crossing limbs", "martial art"]
    assert not {"balance", "grab body part", "cross limbs"} & set(labels.classes)
    assert labels_by_take(data)["C3 - run_poses"][0] == [
        "run",
        "jog",
        "forward movement",
        "touching body part",
    ]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_one_command_trains_scores_and_names_what_it_missed(downloads, cli, preset):
    folders = ("--motions", downloads / "amass", "--labels", downloads / "babel")
    outcome = cli(
        "benchmark", "bt20", *folders, "--out", downloads / "run", "--preset", preset, *QUICK
    )
    assert outcome.code == 0
    assert "Matched 5 of 6 takes" in outcome.err and "rub003" in outcome.err
    assert outcome.out.startswith("mAP@0.5")
    assert (
        "non-commercial" in json.loads((downloads / "run" / "report.json").read_text())["terms"][0]
    )


@pytest.mark.parametrize(("split", "held"), [("cross-subject", "0003-L"), ("cross-view", "0002-M")])
def test_pku_mmd(tmp_path, cli, split, held):
    random = np.random.default_rng(0)
    person = random.normal(0, 0.3, 75) + np.tile([0, 0, 3], 25)
    for folder in ("Data/PKU_Skeleton_Renew", "Label/Train_Label_PKU_final", "Split"):
        (tmp_path / folder).mkdir(parents=True)
    names = ["0002-L", "0002-M", "0003-L"]
    for name in names:
        frames = np.c_[person + random.normal(0, 0.005, (90, 75)), np.zeros((90, 75))]
        np.savetxt(tmp_path / "Data/PKU_Skeleton_Renew" / f"{name}.txt", frames, "%.4f")
        (tmp_path / "Label/Train_Label_PKU_final" / f"{name}.txt").write_text(
            "1,6,30,2\n51,45,75,1\n"
        )
    rest = ", ".join(name for name in names if name != held)
    (tmp_path / "Split" / f"{split}.txt").write_text(
        f"Training videos: \n{rest}, \nValidataion videos: \n{held}, \n"
    )

    outcome = cli(
        "benchmark",
        f"pku-{split}",
        "--motions",
        tmp_path,
        "--labels",
        tmp_path,
        "--out",
        tmp_path / "run",
        *QUICK,
    )
    assert (outcome.code, "Matched 3 of 3 takes" in outcome.err) == (0, True)
    assert list(json.loads((tmp_path / "run" / "validation.json").read_text())["results"]) == [held]
    assert json.loads((tmp_path / "run" / "report.json").read_text())["spans"] == {
        "bow": 2,
        "writing": 2,
    }


def test_the_real_pku_mmd_files(data, tmp_path):
    files = {
        "0160-L_label": "labels/0160-L",
        "0160-L_skeleton": "skeletons/0160-L",
        "cross-view": "labels/cross-view",
    }
    for name, place in files.items():
        (tmp_path / place).parent.mkdir(exist_ok=True)
        (tmp_path / f"{place}.txt").write_bytes(
            (data / "motion-formats" / f"pkummd_{name}.txt").read_bytes()
        )
    labels = read_benchmark("pku-cross-view", tmp_path / "labels")
    [take] = from_folder(tmp_path / "skeletons", labels, ReadOptions()).training
    assert len(take.spans) == len((tmp_path / "labels/0160-L.txt").read_text().split())
