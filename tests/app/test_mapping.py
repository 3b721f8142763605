import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialogButtonBox

from app.dialogs.mapping import MappingDialog
from locate_core.body.skeleton import Joint as J
from locate_core.errors import InputError
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.rigs.mapping import KEY_JOINTS, RigMapping, UnmappedRigError
from tests.motion.rigs import bvh_text, known_motion, miss_m, write_bvh
from tests.motion.test_markers import write_trc


@pytest.fixture
def dialog_for(qtbot):
    def show(path, *mappings):
        dialog = MappingDialog(None, path, ReadOptions(mappings=mappings))
        qtbot.addWidget(dialog)
        dialog.show()
        return dialog

    return show


def ok(dialog):
    return dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)


def test_a_mirrored_file_is_put_right_by_one_tick(qtbot, dialog_for, tmp_path):
    path = write_bvh(tmp_path / "take.bvh", "mixamo", mirror=True)
    dialog = dialog_for(path)
    first = dialog.preview.pixmap().toImage()
    qtbot.waitUntil(lambda: dialog.preview.pixmap().toImage() != first)
    assert "mirrored" in dialog.verdict.text()
    dialog.mirrored.click()
    assert dialog.joints[J.LEFT_WRIST].currentText() == "LeftHand" and not dialog.verdict.text()
    dialog.save(tmp_path / "rig.json")
    qtbot.mouseClick(ok(dialog), Qt.MouseButton.LeftButton)
    assert dialog.result() and RigMapping.load(tmp_path / "rig.json") == dialog.mapping
    assert miss_m(read_motion(path, ReadOptions(mappings=(dialog.mapping,)))) < 0.001
    assert dialog_for(path, dialog.mapping).mapping == dialog.mapping


def test_an_unmapped_rig_is_mapped_by_clicking_its_joints(qtbot, dialog_for, tmp_path):
    (path := tmp_path / "angel.bvh").write_text(bvh_text("xsens").replace("Elbow", "Wing"))
    with pytest.raises(UnmappedRigError):
        read_motion(path)
    dialog = dialog_for(path)
    box = dialog.joints[J.PELVIS]
    asked = {
        "pelvis": "Hips",
        "left hip": "LeftHip",
        "left knee": "LeftKnee",
        "left ankle": "LeftAnkle",
    }
    asked |= {
        "left toes": "LeftToe",
        "neck": "Neck",
        "head": "Head",
        "left shoulder": "LeftShoulder",
    }
    for title, name in (asked | {"left elbow": "LeftWing", "left wrist": "LeftWrist"}).items():
        assert f"Click the {title} " in dialog.prompt.text() and not ok(dialog).isEnabled()
        place = dialog.skeleton.places[box.findText(name)].round().astype(int).tolist()
        qtbot.mouseClick(dialog.skeleton, Qt.MouseButton.LeftButton, pos=QPoint(*place))
    assert ok(dialog).isEnabled()
    assert miss_m(read_motion(path, ReadOptions(mappings=(dialog.mapping,)))) < 0.001


def test_a_wrong_choice_is_said_at_once(qtbot, dialog_for, tmp_path):
    dialog = dialog_for(write_bvh(tmp_path / "take.bvh"))
    qtbot.keyClick(dialog.units, Qt.Key.Key_Down)
    assert dialog.mapping.metres_per_unit == 1 and "legs 86" in dialog.verdict.text()


def test_a_file_with_no_rig_has_no_dialog(dialog_for, sample):
    with pytest.raises(InputError, match="has no rig to map"):
        dialog_for(sample)


def test_markers_of_an_unknown_set_open_in_the_dialog(qtbot, tmp_path):
    path = write_trc(tmp_path / "a.trc", {f"M{j:d}": known_motion()[1][:, j] for j in KEY_JOINTS})
    qtbot.addWidget(dialog := MappingDialog(None, path, ReadOptions()))
    dialog.show()
    for joint, box in dialog.joints.items():
        box.setCurrentText(f"M{joint:d}")
        box.activated.emit(box.currentIndex())
    dialog.grab()
    assert miss_m(read_motion(path, ReadOptions(mappings=(dialog.mapping,)))) < 0.001
