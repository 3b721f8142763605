"""Proposals that follow the labels, one-key labels and the review grid, in the real window."""

import pytest

from app.dialogs.review_grid import ReviewGrid
from app.panels.timeline.drags import Snapping
from locate_core.labels.span import bounds, overlap
from locate_core.motion.formats.options import ReadOptions
from locate_core.project import class_edits, span_edits
from locate_core.project.project import Project
from locate_core.project.records import UNNAMED
from locate_core.workflows.add import add_media, find_media
from tests.synthetic import acted, save_take

SECONDS = 24


def waves(seed):
    return [span for span in acted(seed, SECONDS)[1] if span.label == "wave"]


def proposed(studio, name):
    annotations = studio.settled().annotations
    return [p for p in annotations.proposals if annotations.class_of(p).name == name]


def labelled(studio, name):
    clips = studio.session.project.label_set().clips.values()
    return sum(span.label == name for clip in clips for span in clip.spans)


def page(studio):
    dialog = studio.dialog(ReviewGrid)
    studio.activate(dialog)
    studio.wait(lambda: not dialog.loading)
    return dialog


@pytest.fixture
def library(studio, tmp_path):
    for seed in range(3):
        save_take(tmp_path / "takes" / f"take{seed}.npz", acted(seed, SECONDS)[0])
    with Project(tmp_path / "p.locate", create=True) as project:
        add_media(project, find_media([tmp_path / "takes"]), ReadOptions())
    return studio(tmp_path / "p.locate").settled()


def test_label_one_and_get_the_rest(library):
    studio, session, (first, second, *others) = library, library.session, waves(0)
    session.edit(class_edits.add, "qzxv")
    assert studio.settled().workspace.classes.details.unseen.isVisible()
    session.edit(span_edits.add, 1, "qzxv", first.start_s, first.end_s)
    assert len(proposed(studio, "qzxv")) == 1 + len(others)
    assert not studio.workspace.classes.details.unseen.isVisible()
    studio.press("Ctrl+Z")
    assert not proposed(studio, "qzxv")
    studio.press("Ctrl+Shift+Z")

    # What is selected stays as it is while the rest are learnt again.
    before = proposed(studio, "qzxv")
    session.edit(span_edits.accept, before[-1:])
    studio.selection.select(before[:1])
    after = proposed(studio, "qzxv")
    assert studio.selection.spans == before[:1] == after[:1]
    assert len(after) == len(others) and after[1] != before[1]

    # One key labels the action under the playhead, and again offers other ends.
    session.edit(class_edits.reorder, list(studio.annotations.classes)[::-1])
    studio.settled().press("Esc")
    studio.playback.seek_time(second.start_s + 0.5)
    studio.press("1")
    [best] = studio.selection.spans
    assert overlap(bounds([best]), bounds([second])) > 0.6
    studio.press("1")
    [other] = studio.selection.spans
    assert other.id == best.id and overlap(bounds([other]), bounds([best])) < 0.6
    studio.playback.seek_time(others[0].start_s + 0.5)
    studio.press("1")
    assert labelled(studio, "qzxv") == 4

    # An edge snaps to where the arm starts to rise.
    near_s = others[0].start_s + 0.1
    snapped_s = near_s + Snapping(session, studio.annotations.spans).shift([near_s], 0.35)
    assert snapped_s == pytest.approx(
        min(studio.annotations.motion_changes_s[1], key=lambda t: abs(t - near_s))
    )

    # A page of the whole library's proposals is one step.
    studio.settled().press("Ctrl+G", "1")
    dialog = page(studio)
    items = dialog.items
    assert {item.clip_id for item in items} >= {2, 3}
    assert [item.score for item in items] == sorted((item.score for item in items), reverse=True)
    studio.wait(lambda: dialog.grid.images.get((dialog.grid.tiles[-1].key, True)))
    studio.click_row(dialog.grid, 1)
    studio.press("Return")
    assert labelled(studio, "qzxv") == 4 + len(items) - 1
    verdicts = session.project.verdicts_of(items[1].subject_id)
    assert [v.start_s for v in verdicts if v.outcome == "rejected"] == [items[1].start_s]
    studio.press("Ctrl+Z")
    assert labelled(studio, "qzxv") == 4

    dialog.kinds.setCurrentIndex(1)
    assert len(page(studio).items) == 4
    studio.click_row(dialog.grid, 0)
    studio.press("Return")
    assert labelled(studio, "qzxv") == 3


def test_discovering_a_class_and_reviewing_hits(library):
    studio = library
    for action in list(studio.annotations.classes):
        studio.session.edit(class_edits.remove, action)
    studio.settled().press("Ctrl+D")
    group = page(studio).items
    assert len(group) > 3 and {item.class_id for item in group} == {UNNAMED.id}
    actions = set()
    for item in group:
        truth = acted(item.clip_id - 1, SECONDS)[1]
        actions.add(truth[overlap(bounds([item]), bounds(truth)).argmax()].label)
    assert len(actions) == 1
    studio.press("Return")
    studio.name_new_class("found")
    assert labelled(studio, "found") == len(group)
    page(studio).reject()

    studio.activate()
    studio.press("Ctrl+F")
    studio.type("jump")
    studio.wait(lambda: studio.workspace.search.moments)
    studio.run("Review the hits")
    studio.name_new_class("leap")
    hits = page(studio).items
    studio.press("Return")
    assert labelled(studio, "leap") == len(hits) > 0
