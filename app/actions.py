"""Every action of the window. Menus, keys, palette, key sheet and docs/keys.md all come from here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from app.dialogs.help import show_keys, show_palette
from app.dialogs.model import ModelDialog
from app.dialogs.reading import ask_frame_rate, ask_up_axis
from locate_core.project import clip_edits

if TYPE_CHECKING:
    from app.window import Window


@dataclass(frozen=True)
class Action:
    name: str
    title: str
    run: Callable[[Window], object]
    keys: str = ""  # alternatives are parted by spaces
    icon: str = ""
    when: Callable[[Window], object] = bool  # whether it is enabled
    checked: Callable[[Window], object] | None = None
    short: str = ""  # its title on a button


def _clip(w: Window) -> object:
    return w.session.clip


def _take(w: Window) -> object:
    return w.session.take


def _selection(w: Window) -> object:
    return w.session.spans.selection


def _classes(w: Window) -> object:
    return w.session.spans.classes


def _look(view: str, title: str, keys: str, icon: str) -> Action:
    return Action(f"view_{view}", title, lambda w: w.stage.look(view), keys, icon, _take)


def _toggle(part: str, title: str, keys: str, icon: str) -> Action:
    return Action(
        part,
        title,
        lambda w: w.stage.show(part, not w.stage.shown[part]),
        keys,
        icon,
        checked=lambda w: w.stage.shown[part],
    )


def _relabel_as(position: int, w: Window) -> None:
    w.review.relabel_as(position)


def _toggle_done(w: Window) -> None:
    if clip := w.session.clip:
        w.session.edit(clip_edits.set_done, clip.id, not clip.done)


def _shift_confidence(percent: int, w: Window) -> None:
    slider = w.timeline.transport.confidence
    slider.setValue(slider.value() + percent)


# fmt: off
# A row for each action, and None for a line across the menu.
MENUS: dict[str, list[Action | None]] = {
    "File": [
        Action("open_files", "Open takes…", lambda w: w.files.open_files(), "Ctrl+O", "file-plus-outline"),
        Action("open_folder", "Open a folder…", lambda w: w.files.open_folder(), "Ctrl+Shift+O", "folder-plus-outline"),
        None,
        Action("new_project", "New project…", lambda w: w.files.new_project(), "Ctrl+N"),
        Action("open_project", "Open a project…", lambda w: w.files.open_project()),
        None,
        Action("export", "Export labels…", lambda w: w.files.export(), "Ctrl+E", "export-variant"),
        None,
        Action("quit", "Quit", lambda w: w.close(), "Ctrl+Q"),
    ],
    "Edit": [
        Action("undo", "Undo", lambda w: w.session.history.undo(), "Ctrl+Z", "undo", lambda w: w.session.history.canUndo()),
        Action("redo", "Redo", lambda w: w.session.history.redo(), "Ctrl+Shift+Z Ctrl+Y", "redo", lambda w: w.session.history.canRedo()),
        None,
        Action("mark_start", "Mark a span's start", lambda w: w.review.mark_start(), "I", "ray-start", _take),
        Action("mark_end", "Mark its end and name it", lambda w: w.finish_marking(), "O", "ray-end", _take),
        Action("relabel", "Relabel…", lambda w: w.ask_class(w.review.relabel), "R", "tag-outline", _selection),
        *(Action(f"class_{n}", f"Relabel as class {n}", partial(_relabel_as, n - 1), str(n), when=_selection) for n in range(1, 10)),
        None,
        Action("set_start", "Set start to the playhead", lambda w: w.review.set_start(), "[", when=_selection),
        Action("set_end", "Set end to the playhead", lambda w: w.review.set_end(), "]", when=_selection),
        Action("nudge_back", "Nudge the nearer edge back", lambda w: w.review.nudge(-1), "Alt+Left", when=_selection),
        Action("nudge_on", "Nudge the nearer edge on", lambda w: w.review.nudge(1), "Alt+Right", when=_selection),
        Action("split", "Split at the playhead", lambda w: w.review.split(), "S", "content-cut", _take),
        Action("merge", "Merge", lambda w: w.review.merge(), "M", "arrow-collapse-horizontal", _selection),
        None,
        Action("select_all", "Select all", lambda w: w.session.spans.select(w.session.spans.items), "Ctrl+A", when=_take),
        Action("clear", "Select nothing", lambda w: w.review.clear(), "Esc"),
    ],
    "Review": [
        Action("next_proposal", "Next proposal", lambda w: w.review.visit_proposal(1), "Tab", when=_take),
        Action("previous_proposal", "Previous proposal", lambda w: w.review.visit_proposal(-1), "Shift+Tab", when=_take),
        Action("next_label", "Next label", lambda w: w.review.visit_label(1), "Down", when=_take),
        Action("previous_label", "Previous label", lambda w: w.review.visit_label(-1), "Up", when=_take),
        None,
        Action("accept", "Accept", lambda w: w.review.accept(), "Return Enter", "check", _selection),
        Action("remove", "Reject or delete", lambda w: w.review.remove(), "Del Backspace", "trash-can-outline", _selection),
        Action("accept_all", "Accept all shown", lambda w: w.review.accept_all(), "Shift+Return Shift+Enter", "check-all", lambda w: w.session.spans.proposals, short="Accept all"),
        Action("more", "Show weaker proposals", partial(_shift_confidence, -5), ";"),
        Action("fewer", "Show only stronger proposals", partial(_shift_confidence, 5), "'"),
        None,
        Action("propose", "Propose again", lambda w: w.session.propose(w.library.selected(), again=True), "Ctrl+R", "auto-fix", _clip, short="Propose"),
        Action("propose_all", "Propose for the remaining clips", lambda w: w.session.propose(w.session.project.clips())),
        Action("cancel", "Stop proposing", lambda w: w.session.proposing.cancel(), "", "close", lambda w: w.session.proposing.remaining),
        Action("model", "Choose the model…", lambda w: ModelDialog(w, w.session, w.files.choose_model).open()),
    ],
    "Clip": [
        Action("finish", "Done, open the next", lambda w: w.library.finish_clip(), "Ctrl+Return Ctrl+Enter", "check-circle-outline", _take, short="Done"),
        Action("done", "Marked done", _toggle_done, when=_take, checked=lambda w: w.session.clip and w.session.clip.done),
        Action("next_clip", "Next clip", lambda w: w.library.step(1), "PgDown"),
        Action("previous_clip", "Previous clip", lambda w: w.library.step(-1), "PgUp"),
        Action("find", "Find a clip", lambda w: w.find_clip(), "Ctrl+F"),
        None,
        Action("frame_rate", "Set the frame rate…", lambda w: ask_frame_rate(w, w.session, w.library.selected()), when=lambda w: w.session.clip and w.session.clip.lacks_rate),
        Action("up_axis", "Set which way is up…", lambda w: ask_up_axis(w, w.session, w.library.selected()), when=_clip),
        Action("reload", "Read the file again", lambda w: w.session.open_clip(w.session.clip), "F5", when=_clip),
        Action("remove_clips", "Remove from the project", lambda w: w.library.remove_selected(), when=_clip),
    ],
    "Classes": [
        Action("add_class", "Add a class…", lambda w: w.vocabulary.add(), icon="plus"),
        Action("rename_class", "Rename the class…", lambda w: w.vocabulary.rename(), icon="pencil-outline", when=_classes),
        Action("colour_class", "Colour the class…", lambda w: w.vocabulary.recolour(), icon="palette-outline", when=_classes),
        Action("merge_class", "Merge the class into another…", lambda w: w.vocabulary.merge(), icon="call-merge", when=_classes),
        Action("remove_class", "Remove the class", lambda w: w.vocabulary.remove(), icon="minus", when=_classes),
    ],
    "Play": [
        Action("play", "Play or pause", lambda w: w.playback.set_playing(not w.playback.playing), "Space", "play", _take),
        Action("loop", "Loop the selection", lambda w: w.review.toggle_loop(), "L", "repeat", _take, lambda w: w.playback.loop),
        Action("slower", "Slower", lambda w: w.playback.shift_speed(-1), ","),
        Action("faster", "Faster", lambda w: w.playback.shift_speed(1), "."),
        None,
        Action("frame_back", "One frame back", lambda w: w.playback.step(-1), "Left", "chevron-left", _take),
        Action("frame_on", "One frame on", lambda w: w.playback.step(1), "Right", "chevron-right", _take),
        Action("second_back", "One second back", lambda w: w.playback.step(-w.playback.fps), "Shift+Left", when=_take),
        Action("second_on", "One second on", lambda w: w.playback.step(w.playback.fps), "Shift+Right", when=_take),
        Action("start", "Go to the start", lambda w: w.playback.seek(0), "Home", "skip-previous", _take),
        Action("end", "Go to the end", lambda w: w.playback.step(w.playback.frames), "End", "skip-next", _take),
    ],
    "View": [
        _look("home", "Three-quarter view", "Ctrl+0", "cube-outline"),
        _look("front", "Front view", "Ctrl+1", "human-male"),
        _look("side", "Side view", "Ctrl+2", "walk"),
        _look("top", "Top view", "Ctrl+3", "arrow-collapse-down"),
        None,
        _toggle("follow", "Follow the body", "F", "crosshairs-gps"),
        _toggle("body", "Show the body", "B", "human"),
        _toggle("skeleton", "Show the skeleton", "J", "bone"),
        _toggle("trail", "Show the trail", "T", "map-marker-path"),
        Action("smpl_bodies", "Use my SMPL files…", lambda w: w.files.choose_bodies()),
        Action("built_in_body", "Use the built-in body", lambda w: w.files.use_bodies(None), when=lambda w: w.session.body_folder),
        None,
        Action("zoom_in", "Zoom the timeline in", lambda w: w.timeline.view.zoom(1.5), "+ =", "magnify-plus-outline", _take),
        Action("zoom_out", "Zoom the timeline out", lambda w: w.timeline.view.zoom(1 / 1.5), "-", "magnify-minus-outline", _take),
        Action("zoom_fit", "Show the whole take", lambda w: w.timeline.view.fit(), "0", "arrow-expand-horizontal", _take),
        Action("reset_panels", "Put the panels back", lambda w: w.reset_panels()),
    ],
    "Help": [
        Action("palette", "Command palette", lambda w: show_palette(w, w.commands.values()), "Ctrl+P"),
        Action("keys", "Key sheet", lambda w: show_keys(w, w.commands.by_menu), "? F1"),
    ],
}
# fmt: on
