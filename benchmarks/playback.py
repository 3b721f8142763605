"""The viewer beside pyrender used the usual way, and the window's start and memory. Linux only.

xvfb-run -a -s "-screen 0 1600x1100x24" python -m benchmarks.playback [PYTHON_WITH_AITVIEWER]

Each contender runs in a process of its own, on the same mesh and 10,000-frame take, at 960x720.
"""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

SIZE, FRAMES, SECONDS = (960, 720), 10_000, 6
SAMPLE = Path(__file__).parents[1] / "resources" / "sample_take.npz"


def race(draw, began):
    """Print the time to the first frame, the frame rate and the peak memory."""
    draw(0)
    first_s, count, started = time.time() - began, 0, time.perf_counter()
    while time.perf_counter() - started < SECONDS:
        draw(count := count + 1)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    facts = {"first_s": first_s, "fps": count / (time.perf_counter() - started), "MB": megabytes}
    print(json.dumps(facts | {"torch": "torch" in sys.modules}), flush=True)
    os._exit(0)


def ours(take, began):
    """The whole window, timeline and all."""
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    from app.start import open_window
    from app.widgets.theme import apply_theme

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication([])
    apply_theme(application)
    window = open_window([take.with_suffix(".locate")], take.parent)
    view, drawn = window.workspace.viewer.picture, []
    view.setFixedSize(*SIZE)
    view.frameSwapped.connect(lambda: drawn.append(window.workspace.stage.frame))
    window.show()
    while not window.workspace.session.take:
        application.processEvents()
        time.sleep(0.002)

    def draw(frame):
        drawn.clear()
        window.workspace.playback.seek(frame + 1)
        while frame + 1 not in drawn:
            application.processEvents()

    race(draw, began)


def usual_pyrender(take, began):
    """A new mesh and a read-back each frame."""
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    import pyrender
    import trimesh

    from locate_core.motion.formats import read_motion
    from locate_core.motion.posing.figure import figure_for

    figure, scene = figure_for(read_motion(take)), pyrender.Scene(ambient_light=[0.3] * 3)
    pose = np.eye(4)
    pose[:3, 3] = figure.pose(0).joints[0] + [0, 0, 3.2]
    scene.add(pyrender.PerspectiveCamera(0.7), pose=pose)
    scene.add(pyrender.DirectionalLight(intensity=3), pose=pose)
    scene.add(pyrender.Mesh.from_trimesh(trimesh.creation.box((10, 0.01, 10))))
    renderer = pyrender.OffscreenRenderer(*SIZE)

    def draw(frame):
        mesh = trimesh.Trimesh(figure.pose(frame).vertices, figure.body.faces, process=False)
        node = scene.add(pyrender.Mesh.from_trimesh(mesh, smooth=True))
        renderer.render(scene)
        scene.remove_node(node)

    race(draw, began)


def aitviewer(take, began):
    """It is handed every frame's vertices ready skinned, which spares it that time."""
    from aitviewer.configuration import CONFIG

    # Its PyQt6 window finds no OpenGL context under Xvfb.
    CONFIG.update_conf({"window_type": "pyglet", "window_width": SIZE[0], "window_height": SIZE[1]})
    from aitviewer.renderables.meshes import Meshes
    from aitviewer.viewer import Viewer

    viewer = Viewer()
    assert viewer.wnd.buffer_size == SIZE
    viewer.scene.add(
        Meshes(np.load(take.with_name("vertices.npy")), np.load(take.with_name("faces.npy")))
    )
    viewer._init_scene()

    def draw(frame):
        viewer.scene.current_frame_id = frame
        viewer.window.clear()
        viewer.window.render(frame / 60, 1 / 60)
        viewer.window.swap_buffers()

    race(draw, began)


def main(python_with_aitviewer=None):
    from locate_core.motion.formats import read_motion
    from locate_core.motion.posing.figure import figure_for

    with TemporaryDirectory() as folder, np.load(SAMPLE) as sample:
        take = Path(folder) / "long.npz"
        long = {
            key: np.resize(sample[key], (FRAMES, sample[key].shape[1]))
            for key in ("poses", "trans")
        }
        np.savez(take, mocap_framerate=60.0, **long)
        subprocess.run(
            [sys.executable, "-m", "locate_core", "add", take.with_suffix(".locate"), take],
            check=True,
        )
        contenders = {"ours": sys.executable, "usual_pyrender": sys.executable}
        if python_with_aitviewer:
            contenders["aitviewer"], figure = python_with_aitviewer, figure_for(read_motion(take))
            shape = (FRAMES, *figure.body.vertices.shape)
            vertices = np.lib.format.open_memmap(take.with_name("vertices.npy"), "w+", "f4", shape)
            for frame in range(FRAMES):
                vertices[frame] = figure.pose(frame).vertices
            vertices.flush()
            del vertices
            np.save(take.with_name("faces.npy"), figure.body.faces)
        for name, python in contenders.items():
            # A shell stands between, since a child inherits its parent's record of peak memory.
            shell = ["sh", "-c", '"$@"; exit $?', "sh"]
            child = [python, "-m", "benchmarks.playback", "--as", name, take, str(time.time())]
            facts = json.loads(subprocess.check_output([*shell, *child]).splitlines()[-1])
            figures = "{fps:.1f} fps, first frame at {first_s:.2f} s, {MB:,.0f} MB, torch: {torch}"
            print(f"{name}:", figures.format(**facts))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as"]:
        globals()[sys.argv[2]](Path(sys.argv[3]), float(sys.argv[4]))
    else:
        main(*sys.argv[1:])
