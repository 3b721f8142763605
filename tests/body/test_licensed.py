"""The user's SMPL files, built here from the mannequin in the real layouts. smplx is the oracle."""

import copyreg
import pickle
import sys
import types
from functools import cache

import numpy as np
import pytest
from scipy.sparse import csc_matrix

from locate_core.body.body import coarse_faces, mannequin
from locate_core.body.licensed import body_files, licensed_body
from locate_core.body.pickles import read_arrays
from locate_core.errors import InputError
from locate_core.motion.cleanup.conventions import TO_Y_UP
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.posing.figure import figure_for
from tests.motion.takes import save

smplx = pytest.importorskip("smplx")
torch = pytest.importorskip("torch")

# Which of the mannequin's joints stands for each of a family's. SMPL-X's jaw and eyes are the head.
JOINTS = {
    "smpl": [*range(22), 25, 40],
    "smplh": range(52),
    "smplx": [*range(22), 15, 15, 15, *range(22, 52)],
}


@cache
def model(family, gender):
    body, random = mannequin().simplified(coarse_faces()), np.random.default_rng(len(gender))
    kept, count = list(JOINTS[family]), len(body.vertices)
    parents = [kept.index(p) if p in kept else -1 for p in body.parents[kept]]
    if family == "smplx":
        parents[22:25] = [15] * 3
    weights = body.weights[:, kept] + 1e-4
    regressor = (weights * (weights > 0.1)).T + 1e-3 * np.eye(len(kept), count)
    return {
        "v_template": body.vertices.astype(float) * {"male": 1.05, "female": 0.95}[gender],
        "f": body.faces.astype(np.uint32),
        "shapedirs": random.normal(
            0, 0.01, (count, 3, {"smpl": 10, "smplh": 16, "smplx": 400}[family])
        ),
        "posedirs": random.normal(0, 0.003, (count, 3, 9 * len(kept) - 9)),
        "J_regressor": regressor / regressor.sum(1, keepdims=True),
        "weights": weights / weights.sum(1, keepdims=True),
        "kintree_table": np.array([parents, range(len(kept))]).astype(np.uint32),
    }


def write_pickle(path, arrays, protocol, monkeypatch):
    """As the downloads are: some arrays wrapped by chumpy, and a sparse regressor."""
    kinds = {}
    for module, name in [("chumpy.ch", "Ch"), ("chumpy.reordering", "Select")]:
        kinds[name] = type(name, (), {"__module__": module})
        monkeypatch.setitem(sys.modules, module, types.SimpleNamespace(**{name: kinds[name]}))
    monkeypatch.setitem(sys.modules, "chumpy", types.ModuleType("chumpy"))

    def wrapped(kind, **state):
        value = kinds[kind]()
        vars(value).update(state, _dirty_vars=set(), _itr=None)
        return value

    shapes = arrays["shapedirs"]
    whole = wrapped("Ch", x=np.concatenate([shapes, -shapes]))
    content = arrays | {
        "shapedirs": wrapped(
            "Select", a=whole, idxs=np.arange(shapes.size), preferred_shape=shapes.shape
        ),
        "posedirs": wrapped("Ch", x=np.asfortranarray(arrays["posedirs"])),
        "J_regressor": csc_matrix(arrays["J_regressor"]),
        "bs_style": "lbs",
    }
    path.write_bytes(pickle.dumps(content, protocol))
    monkeypatch.undo()


def take(folder, family, gender):
    random = np.random.default_rng(0)
    arrays = {
        "poses": random.normal(0, 0.3, (2, {"smpl": 72, "smplh": 156, "smplx": 165}[family])),
        "trans": random.normal(0, 1, (2, 3)),
        "betas": random.normal(0, 1, 16),
    }
    if family == "smpl":
        arrays["poses"][:, 66:] = 0
    path = save(folder / "take.npz", **arrays, gender=gender.encode(), mocap_framerate=30)
    return arrays, read_motion(path, ReadOptions(up="z"))


@pytest.mark.parametrize("gender", ["male", "female"])
@pytest.mark.parametrize(
    ("family", "name", "protocol"),
    [
        ("smpl", "SMPL_python/models/basicModel_{g}_lbs_10_207_0_v1.0.0.pkl", 2),
        ("smpl", "SMPL_{GENDER}.pkl", 0),
        ("smplh", "smplh/{gender}/model.npz", None),
        ("smplh", "mano/models/SMPLH_{gender}.pkl", 4),
        ("smplx", "models/smplx/SMPLX_{GENDER}.npz", None),
        ("smplx", "SMPLX_{GENDER}.pkl", 5),
    ],
)
def test_vertices_match_smplx(tmp_path, monkeypatch, family, name, protocol, gender):
    for each in ("male", "female"):
        path = tmp_path / name.format(g=each[0], gender=each, GENDER=each.upper())
        path.parent.mkdir(parents=True, exist_ok=True)
        if protocol is None:
            save(path, **model(family, each), joint2num=np.array({}, object))
        else:
            write_pickle(path, model(family, each), protocol, monkeypatch)
    arrays, motion = take(tmp_path, family, gender)
    figure = figure_for(motion, licensed_body(tmp_path, motion.smpl))

    own = {key: torch.tensor(value.astype(float)) for key, value in model(family, gender).items()}
    betas = torch.tensor(arrays["betas"][None, : own["shapedirs"].shape[2]])
    parents = torch.cat([torch.tensor([-1]), own["kintree_table"][0, 1:].long()])
    correctives = own["posedirs"].flatten(0, 1).T
    for frame, pose in enumerate(torch.tensor(arrays["poses"])):
        vertices, _ = smplx.lbs.lbs(
            betas,
            pose[None],
            own["v_template"],
            own["shapedirs"][..., : betas.shape[1]],
            correctives,
            own["J_regressor"],
            parents,
            own["weights"],
        )
        expected = (vertices[0].numpy() + arrays["trans"][frame]) @ TO_Y_UP["z"].T
        assert np.abs(figure.pose(frame).vertices - expected).max() < 1e-4


def test_another_gender_or_family_does_not_stand_in(tmp_path):
    with pytest.raises(InputError, match="holds no SMPL body file"):
        body_files(tmp_path)
    save(tmp_path / "SMPLH_male.npz", **model("smplh", "male"))
    for family, gender, cause in [
        ("smplh", "female", "no female SMPL-H"),
        ("smplx", "male", "no male SMPL-X"),
    ]:
        with pytest.raises(InputError, match=cause):
            licensed_body(tmp_path, take(tmp_path, family, gender)[1].smpl)


@pytest.mark.parametrize(
    "change",
    [
        {"f": np.zeros((0, 3))},
        {"f": np.full((1, 3), 10**6)},
        {"weights": np.zeros(3)},
        {"kintree_table": np.full((2, 52), 60)},
        {"kintree_table": np.full((2, 52), -7)},
        {"v_template": model("smplh", "male")["v_template"] * np.nan},
    ],
)
def test_a_wrong_body_file_is_named(tmp_path, change):
    save(tmp_path / "SMPLH_male.npz", **model("smplh", "male") | change)
    with pytest.raises(InputError, match=r"SMPLH_male\.npz: "):
        licensed_body(tmp_path, take(tmp_path, "smplh", "male")[1].smpl)


def test_a_hostile_pickle_is_not_run(tmp_path):
    class Hostile:
        def __init__(self, *reduced):
            self.reduced = reduced

        def __reduce__(self):
            return self.reduced

    witness = tmp_path / "ran"
    smpl = take(tmp_path, "smpl", "male")[1].smpl
    for reduced in [
        (open, (str(witness), "w")),
        (exec, (f"open({str(witness)!r}, 'w')",)),
        (np.save, (str(witness), 1)),
        (copyreg._reconstructor, (type(witness), object, None)),
    ]:
        (tmp_path / "SMPL_MALE.pkl").write_bytes(pickle.dumps({"v_template": Hostile(*reduced)}))
        with pytest.raises(InputError, match="it was not run"):
            licensed_body(tmp_path, smpl)
    assert not list(tmp_path.glob("ran*"))


def test_small_pickles_cannot_ask_for_great_memory(tmp_path):
    path = tmp_path / "a.pkl"
    for data in [pickle.dumps({"a": csc_matrix((10**8, 1000))}), b"\x80\x02Nr\xff\xff\xff\x7f."]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=r"limit|not an SMPL body"):
            read_arrays(path, ["a"])


def test_damaged_pickles_raise_only_our_error(tmp_path):
    whole = pickle.dumps({"a": csc_matrix(np.eye(3)), "b": np.ones(2)}, 2)
    random = np.random.default_rng(0)
    refused = 0
    for _ in range(300):
        data = bytearray(whole)
        data[random.integers(len(data))] = random.integers(256)
        (path := tmp_path / "a.pkl").write_bytes(data)
        try:
            read_arrays(path, ["a", "b"])
        except InputError:
            refused += 1
    assert 100 < refused < 300
