import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import timm
import torch

from locate_core.achpl.config import DETR, PRESETS, XCLIP
from locate_core.achpl.frozen import Frozen
from locate_core.achpl.model import ActorModel
from locate_core.achpl.proposals import selective_search
from locate_core.achpl.weights import REVISIONS, Weights
from locate_core.errors import InputError
from locate_core.labels.boxes import iou
from locate_core.labels.track_formats.tubes import read_tubes
from locate_core.video import open_video
from tests.achpl.tiny import HEIGHT, WIDTH, actor_box, draw

FETCH = """
from locate_core.achpl.weights import Weights
from locate_core.errors import InputError
try:
    print(len((Weights(report=print).find("some/net") / "model.safetensors").read_bytes()))
except InputError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in {
            "X-Repo-Commit": "a" * 40,
            "ETag": f'"{len(self.path)}"',
            "Content-Length": "4000",
        }.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(4000))


def test_weights_download_once_with_progress_and_offline_it_says_what_to_do(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        place = {
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path),
            "HF_TOKEN": "",
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "no_proxy": "127.0.0.1",
        }
        offline, online, again = (
            subprocess.check_output(
                [sys.executable, "-c", FETCH],
                text=True,
                env=os.environ | place | {"HF_HUB_OFFLINE": flag},
            )
            for flag in "101"
        )
        hub.shutdown()
    assert "Check the network" in offline and "a folder named net" in offline
    assert online.splitlines() == ["some/net 1.0", "4000"]
    assert again == "4000\n"


def test_every_network_has_a_pinned_revision():
    assert {DETR, XCLIP, *(preset.backbone for preset in PRESETS.values())} <= REVISIONS.keys()


def test_a_folder_that_lacks_a_network_or_holds_another_is_refused(weights, tmp_path):
    assert Weights(weights / "xclip-base-patch32").find(DETR) == weights / "detr-resnet-50"
    with pytest.raises(InputError, match="does not hold timm/vgg16"):
        ActorModel.load("paper", "cpu", weights=Weights(weights))
    shutil.copytree(weights, tmp_path / "mixed")
    shutil.copy(
        weights / "xclip-base-patch32" / "model.safetensors", tmp_path / "mixed" / "detr-resnet-50"
    )
    with pytest.raises(InputError, match="detr-resnet-50: does not hold the network"):
        ActorModel.load("default", "cpu", weights=Weights(tmp_path / "mixed"))


@pytest.mark.parametrize("name", ["mobilenetv3_small_050", "resnet18"])
def test_folding_batch_norms_changes_nothing(name):
    torch.manual_seed(0)
    network, pictures = timm.create_model(name), torch.randn(4, 3, 64, 64)
    network(pictures)  # so that the norms have statistics
    expected = network.eval().forward_features(pictures).detach()
    frozen = Frozen(network, torch.device("cpu"))
    found = frozen.network.forward_features(pictures.to(frozen.dtype))
    assert not any(isinstance(part, torch.nn.BatchNorm2d) for part in network.modules())
    assert (found - expected).norm() < 0.05 * expected.norm()


def test_selective_search_proposes_the_figure():
    boxes = selective_search([draw(0)])[0].boxes * [WIDTH, HEIGHT, WIDTH, HEIGHT]
    assert iou(boxes, np.array(actor_box(0))).max() > 0.6


def test_the_real_networks_find_a_golfer(data):
    try:
        model = ActorModel.load()
    except InputError as error:
        pytest.skip(str(error))
    clip = next(c for c in read_tubes(data / "video/jhmdb/gt.json") if c.file.startswith("golf"))
    with open_video(data / "video/jhmdb" / clip.file) as video:
        tube = model.run(video, end=12).finish()[0]
    assert iou(np.array(tube.box_at(6)), np.array(clip.tracks[0].boxes[6][1:])) > 0.6
