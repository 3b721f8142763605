"""Every action of the window. Menus, keys, palette, key sheet and docs/keys.md come from here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from app.controllers.spans import END, START, SpanEditor
from app.controllers.tracks import TrackEditor
from app.dialogs import read_options, review_grid
from app.dialogs.actor_options import ActorOptionsDialog
from app.dialogs.compare import CompareDialog
from app.dialogs.dashboard import DashboardDialog
from app.dialogs.export_clips import ExportClipsDialog
from app.dialogs.go_to import ask_time
from app.dialogs.help import show_keys, show_palette
from app.dialogs.hit_grid import HitGrid
from app.dialogs.keys import KeysDialog
from app.dialogs.model import ModelDialog
from app.dialogs.naming import NamingDialog
from app.dialogs.subject_name import ask_subject_name
from locate_core.project import clip_edits
from locate_core.project.records import State, Tube

if TYPE_CHECKING:
    from app.workspace import Workspace


@dataclass(frozen=True)
class Action:
    name: str
    title: str
    run: Callable[[Workspace], object]
    keys: str = ""  # alternatives are parted by spaces
    icon: str = ""
    when: Callable[[Workspace], object] = bool  # whether it is enabled
    checked: Callable[[Workspace], object] | None = None
    short: str = ""  # its title on a button
    cancels_drag: bool = False  # Other actions complete a drag that is under way.


def _clip(w: Workspace) -> object:
    return w.session.clip


def _media(w: Workspace) -> object:
    return w.session.media


def _take(w: Workspace) -> object:
    return w.session.take


def _video(w: Workspace) -> object:
    return w.session.video


def _selection(w: Workspace) -> object:
    return w.session.selection.items


def _nameable(w: Workspace) -> object:
    return w.session.selection.items or w.session.selection.mark_s is not None or w.session.take


def _several_subjects(w: Workspace) -> object:
    subjects = w.session.annotations.subjects.values()
    return len(subjects) > 1 or any(map(w.session.selection.actors_of, subjects))


def _labels(w: Workspace) -> object:
    return w.session.selection.labels


def _edges(w: Workspace) -> object:
    return w.session.selection.spans or w.session.selection.moment


def _track(w: Workspace) -> object:
    return w.session.selection.tracked_subject


def _hits(w: Workspace) -> object:
    return w.search.moments


def _collection(w: Workspace) -> object:
    return w.search.collection_id


def _classes(w: Workspace) -> object:
    return w.session.annotations.classes


def _in_state(state: State, w: Workspace) -> object:
    return w.session.clip and w.session.clip.state == state


def _look(view: str, title: str, keys: str, icon: str) -> Action:
    return Action(f"view_{view}", title, lambda w: w.stage.look(view), keys, icon, _take)


def _toggle(part: str, title: str, keys: str, icon: str) -> Action:
    def flip(w: Workspace) -> None:
        w.stage.show(part, not w.stage.shown[part])

    return Action(part, title, flip, keys, icon, _take, lambda w: w.stage.shown[part])


def label_as(name: str, w: Workspace) -> None:
    """Give that class to the span that is being marked, the selection, or the action under way."""
    if w.session.selection.mark_s is not None:
        w.spans.add(name, *w.spans.marked_s())
    elif not w.quick_labels.press(name):
        w.review.relabel(name)


def _press(key: str, w: Workspace) -> None:
    w.coder.press(key)


def _name_by_picker(w: Workspace) -> None:
    selection = w.session.selection
    if selection.mark_s is not None:
        w.spans.mark_end()
    elif selection.labels and all(label.text is not None for label in selection.labels):
        w.labels.edit_text()
    else:
        w.ask_class(lambda name: w.session.guarded(partial(label_as, name, w))())


def _editor(w: Workspace) -> SpanEditor | TrackEditor:
    return w.tracks if w.session.selection.tracks else w.spans


def _shift_confidence(percent: int, w: Workspace) -> None:
    slider = w.timeline.transport.confidence
    slider.setValue(slider.value() + percent)


def _clips_in_hand(w: Workspace) -> list[int]:
    """The ids of the selected hits' clips, if those are in sight, or else of the library's."""
    if w.search.grid.rows() and not w.search.grid.visibleRegion().isEmpty():
        return [moment.clip_id for moment in w.search.chosen()]
    return [clip.id for clip in w.library.selected()]


def _more_like(w: Workspace) -> None:
    w.search.more_like()
    w.bring_up(w.search)


def menus() -> dict[str, list[Action | None]]:
    """The actions of each menu. None stands for a separator."""
    # fmt: off
    return {
        "File": [
            Action("open_files", "Open takes or videos…", lambda w: w.files.open_files(), "Ctrl+O", "file-plus-outline"),
            Action("open_folder", "Open a folder…", lambda w: w.files.open_folder(), "Ctrl+Shift+O", "folder-plus-outline"),
            Action("watch", "Watch a folder…", lambda w: w.library_editor.ask_watch(), icon="folder-sync-outline"),
            Action("unwatch", "Stop watching a folder…", lambda w: w.library_editor.ask_unwatch()),
            None,
            Action("new_project", "New project…", lambda w: w.files.new_project(), "Ctrl+N"),
            Action("open_project", "Open a project…", lambda w: w.files.open_project()),
            Action("restore", "Restore a backup…", lambda w: w.files.restore_backup(), icon="history"),
            Action("relink", "Find moved files…", lambda w: w.files.find_moved()),
            None,
            Action("import", "Import labels or a colleague's project…", lambda w: w.exchange.ask_import(), "Ctrl+I", "import"),
            Action("import_here", "Import into this clip…", lambda w: w.exchange.ask_import(into_open_clip=True), when=_clip),
            Action("import_folder", "Import a folder of label files…", lambda w: w.exchange.ask_import_folder()),
            Action("export", "Export labels…", lambda w: w.exchange.ask_export(), "Ctrl+E", "export-variant"),
            Action("export_overlay", "Export the video with its boxes…", lambda w: w.exchange.ask_export_overlay(), when=_video),
            None,
            Action("author", "Set your name…", lambda w: w.files.ask_author()),
            Action("quit", "Quit", lambda w: w.window().close(), "Ctrl+Q"),
        ],
        "Edit": [
            Action("undo", "Undo", lambda w: w.session.history.undo(), "Ctrl+Z", "undo", lambda w: w.session.history.canUndo()),
            Action("redo", "Redo", lambda w: w.session.history.redo(), "Ctrl+Shift+Z Ctrl+Y", "redo", lambda w: w.session.history.canRedo()),
            None,
            Action("mark_start", "Mark a span's start", lambda w: w.spans.mark_start(), "I", "ray-start", _media),
            Action("mark_end", "Mark its end and name it", lambda w: w.spans.mark_end(), "O", "ray-end", _media),
            Action("relabel", "Relabel…", _name_by_picker, "R", "tag-outline", _nameable),
            *(Action(f"class_{n}", f"Label as class {n}", partial(_press, str(n)), str(n), when=_media) for n in range(1, 10)),
            None,
            Action("set_start", "Set start to the playhead", lambda w: w.spans.set_edge(START), "[", when=_edges),
            Action("set_end", "Set end to the playhead", lambda w: w.spans.set_edge(END), "]", when=_edges),
            Action("nudge_back", "Nudge the nearer edge back", lambda w: w.spans.nudge(-1), "Alt+Left", when=_edges),
            Action("nudge_on", "Nudge the nearer edge on", lambda w: w.spans.nudge(1), "Alt+Right", when=_edges),
            Action("split", "Split at the playhead", lambda w: _editor(w).split(), "S", "content-cut", _media),
            Action("merge", "Merge", lambda w: _editor(w).merge(), "M", "arrow-collapse-horizontal", _selection),
            None,
            Action("copy", "Copy", lambda w: w.labels.copy(), "Ctrl+C", when=_labels),
            Action("paste", "Paste at the playhead", lambda w: w.labels.paste(), "Ctrl+V", when=lambda w: w.session.media and w.labels.copied),
            Action("select_all", "Select all", lambda w: w.session.selection.select(w.session.annotations.spans), "Ctrl+A", when=_media),
            Action("clear", "Select nothing", lambda w: w.review.clear(), "Esc", cancels_drag=True),
        ],
        "Review": [
            Action("next_proposal", "Next proposal", lambda w: w.review.visit_proposal(1), "Tab", when=_media),
            Action("previous_proposal", "Previous proposal", lambda w: w.review.visit_proposal(-1), "Shift+Tab", when=_media),
            Action("next_label", "Next label", lambda w: w.review.visit_label(1), "Down", when=_media),
            Action("previous_label", "Previous label", lambda w: w.review.visit_label(-1), "Up", when=_media),
            Action("next_subject", "Next person or actor", lambda w: w.review.visit_subject(), "P", "account-switch-outline", _several_subjects),
            Action("rename_subject", "Name the person or actor…", lambda w: ask_subject_name(w, w.session), "F2", when=lambda w: w.session.selection.subject and not isinstance(w.session.selection.subject, Tube)),
            None,
            Action("accept", "Accept", lambda w: w.review.accept(), "Return Enter", "check", _selection),
            Action("remove", "Reject or delete", lambda w: w.review.remove(), "Del Backspace", "trash-can-outline", _selection),
            Action("accept_all", "Accept all shown", lambda w: w.review.accept_all(), "Shift+Return Shift+Enter", "check-all", lambda w: w.review.pending, short="Accept all"),
            Action("review_class", "Review by class…", lambda w: review_grid.review_class(w, w.session), "Ctrl+G", "view-grid-outline"),
            Action("discover", "Discover unnamed movements…", lambda w: review_grid.discover(w, w.session), "Ctrl+D", "lightbulb-on-outline"),
            Action("more", "Show weaker proposals", partial(_shift_confidence, -5), ";"),
            Action("fewer", "Show only stronger proposals", partial(_shift_confidence, 5), "'"),
            None,
            Action("propose", "Propose", lambda w: w.scheduler.propose(w.library.selected()), "Ctrl+R", "auto-fix", _clip),
            Action("propose_all", "Propose for the remaining clips", lambda w: w.scheduler.propose_remaining()),
            Action("model", "Choose the model…", lambda w: ModelDialog(w, w.session, w.files.choose_model).open()),
            Action("train", "Train", lambda w: w.bring_up(w.training), "Ctrl+T", "school-outline"),
            None,
            Action("dashboard", "Progress…", lambda w: DashboardDialog(w, w.session).show(), icon="chart-box-outline"),
            Action("agreement", "Agreement between authors…", lambda w: w.show_agreement()),
        ],
        "Clip": [
            Action("finish", "Done, open the next", lambda w: w.library.finish_clip(), "Ctrl+Return Ctrl+Enter", "check-circle-outline", _media, short="Done"),
            Action("done", "Marked done", lambda w: w.library.toggle_state(State.DONE), when=_clip, checked=partial(_in_state, State.DONE)),
            Action("flag", "Flagged", lambda w: w.library.toggle_state(State.FLAGGED), "!", when=_clip, checked=partial(_in_state, State.FLAGGED)),
            Action("note", "Write a note…", lambda w: w.library.write_note(), "Ctrl+M", when=_clip),
            Action("favourite", "Favourite", lambda w: w.library_editor.toggle_tag(_clips_in_hand(w)), "*", "star-outline", _clip),
            Action("tag", "Tag…", lambda w: w.library_editor.ask_tag(_clips_in_hand(w)), "#", "pound", _clip),
            None,
            Action("next_clip", "Next clip", lambda w: w.library.step(1), "PgDown"),
            Action("previous_clip", "Previous clip", lambda w: w.library.step(-1), "PgUp"),
            Action("find", "Find a clip by name", lambda w: w.bring_up(w.library, w.library.filter), "Ctrl+Shift+F"),
            None,
            Action("links", "Linked recordings…", lambda w: w.show_links(), "Ctrl+Shift+K", "link-variant", _media),
            Action("frame_rate", "Set the frame rate…", lambda w: read_options.ask_frame_rate(w, w.session, w.library.selected()), when=lambda w: w.session.clip and read_options.has_settable_rate(w.session.clip)),
            Action("up_axis", "Set which way is up…", lambda w: read_options.ask_up_axis(w, w.session, w.library.selected()), when=lambda w: w.session.clip and not w.session.video),
            Action("map_rig", "Map the rig…", lambda w: read_options.ask_mapping(w, w.session), when=lambda w: w.session.clip and w.session.clip.rig),
            Action("accept_change", "The labels still hold", lambda w: w.session.edit(clip_edits.accept_change, [c.id for c in w.library.selected()]), when=lambda w: w.session.clip and w.session.clip.changed),
            Action("reload", "Read the file again", lambda w: w.session.open_clip(w.session.clip), "F5", when=_clip),
            Action("remove_clips", "Remove from the project", lambda w: w.library.remove_selected(), when=_clip),
        ],
        "Actors": [
            Action("keyframe", "Set or clear a keyframe", lambda w: w.tracks.toggle_keyframe(), "K", "rhombus-outline", _track),
            Action("next_keyframe", "Next keyframe", lambda w: w.tracks.visit_keyframe(1), "Ctrl+Right", when=_track),
            Action("previous_keyframe", "Previous keyframe", lambda w: w.tracks.visit_keyframe(-1), "Ctrl+Left", when=_track),
            Action("absent", "Mark the actor absent", lambda w: w.tracks.mark_absent(), "A", "account-off-outline", _track),
            Action("swap", "Swap two tracks from here", lambda w: w.tracks.swap(), "X", "swap-horizontal", _track),
            Action("retrack", "Track forward from this box", lambda w: w.retracker.start(), "W", "ray-start-arrow", _track),
            None,
            Action("heat", "Show the prediction error", lambda w: w.video_view.toggle_heat(), "H", "fire", _video, lambda w: w.video_view.heat),
            Action("fit_picture", "Fit the picture", lambda w: w.video_view.fit(), "Z", "fit-to-screen-outline", _video),
            Action("groups", "Name actions in groups…", lambda w: NamingDialog(w, w.session).show(), icon="shape-outline"),
            Action("actor_options", "How actors are found…", lambda w: ActorOptionsDialog(w, w.preferences).open()),
        ],
        "Search": [
            Action("search", "Search", lambda w: w.bring_up(w.search, w.search.field), "Ctrl+F", "magnify"),
            Action("more_like", "More like this", _more_like, "Ctrl+L", "image-search-outline", _take),
            Action("next_hit", "Next hit", lambda w: w.search.step(1), "N", when=_hits),
            Action("previous_hit", "Previous hit", lambda w: w.search.step(-1), "Shift+N", when=_hits),
            Action("good", "A good hit", lambda w: w.search.judge(good=True), "G", "thumb-up-outline", _hits),
            Action("bad", "A bad hit", lambda w: w.search.judge(good=False), "Shift+G", "thumb-down-outline", _hits),
            None,
            Action("hit_grid", "Show the hits large", lambda w: HitGrid(w, w.search).open(), "Ctrl+Shift+G", "arrow-expand-all", _hits),
            Action("compare", "Compare the selected hits", lambda w: CompareDialog(w, w.session, w.search.chosen()).open(), "Ctrl+Shift+C", "compare", _hits),
            Action("label_hits", "Label the hits…", lambda w: w.ask_class(w.search.label), icon="tag-multiple-outline", when=_hits),
            Action("export_moments", "Export the motion…", lambda w: ExportClipsDialog(w, w.session, w.search.wanted(), w.search.words()).open(), "Ctrl+Shift+E", "export-variant"),
            Action("review_hits", "Review the hits as proposals…", lambda w: review_grid.review_hits(w, w.session, w.search.chosen()), icon="view-grid-outline", when=_hits),
            Action("collect", "Add to a collection…", lambda w: w.search.collect(), "C", "bookmark-plus-outline"),
            Action("uncollect", "Take out of the collection", lambda w: w.search.uncollect(), when=_collection),
            Action("rename_collection", "Rename the collection…", lambda w: w.search.rename_collection(), when=_collection),
            Action("remove_collection", "Remove the collection", lambda w: w.search.remove_collection(), when=_collection),
        ],
        "Coding": [
            Action("scheme", "Coding scheme…", lambda w: w.show_scheme(), icon="table-edit"),
            Action("live", "Live coding", lambda w: w.coder.toggle_live(), "Ctrl+K", "record-circle-outline", checked=lambda w: w.coder.live),
            Action("code_as", "Code as an actor…", lambda w: w.labels.ask_actor(), "Shift+P", when=_media),
            None,
            Action("attribute", "Set an attribute…", lambda w: w.labels.ask_value(), "V", when=lambda w: w.session.annotations.attributes_of(w.session.selection.spans)),
            Action("label_note", "Write a note on the label", lambda w: w.bring_up(w.fields.parentWidget(), w.fields.note), "Ctrl+Shift+M", when=_labels),
            Action("give_to_actor", "Give the labels to an actor…", lambda w: w.labels.give_to_actor(), when=_labels),
            None,
            Action("all_labels", "All labels", lambda w: w.show_labels(), "Ctrl+Shift+L", "table"),
            Action("statistics", "Statistics…", lambda w: w.show_statistics(), icon="chart-gantt"),
        ],
        "Classes": [
            Action("add_class", "Add a class…", lambda w: w.classes.add(), icon="plus"),
            Action("rename_class", "Rename the class…", lambda w: w.classes.rename(), icon="pencil-outline", when=_classes),
            Action("colour_class", "Colour the class…", lambda w: w.classes.recolour(), icon="palette-outline", when=_classes),
            Action("threshold_class", "Set the class's confidence…", lambda w: w.classes.ask_threshold(), icon="tune-variant", when=_classes),
            Action("merge_class", "Merge the class into another…", lambda w: w.classes.merge(), icon="call-merge", when=_classes),
            Action("remove_class", "Remove the class", lambda w: w.classes.remove(), icon="minus", when=_classes),
        ],
        "Play": [
            Action("play", "Play or pause", lambda w: w.playback.set_playing(not w.playback.playing), "Space", "play", _media),
            Action("loop", "Loop the selection", lambda w: w.review.toggle_loop(), "L", "repeat", _media, lambda w: w.playback.loop),
            Action("mute", "Mute", lambda w: w.speaker.toggle_mute(), checked=lambda w: w.speaker.muted),
            Action("slower", "Slower", lambda w: w.playback.shift_speed(-1), ","),
            Action("faster", "Faster", lambda w: w.playback.shift_speed(1), "."),
            None,
            Action("frame_back", "One frame back", lambda w: w.playback.step(-1), "Left", "chevron-left", _media),
            Action("frame_on", "One frame on", lambda w: w.playback.step(1), "Right", "chevron-right", _media),
            Action("second_back", "One second back", lambda w: w.playback.skip(-1), "Shift+Left", when=_media),
            Action("second_on", "One second on", lambda w: w.playback.skip(1), "Shift+Right", when=_media),
            Action("go_to", "Go to a time…", lambda w: ask_time(w, w.playback), "Ctrl+J", when=_media),
            Action("start", "Go to the start", lambda w: w.playback.seek(0), "Home", "skip-previous", _media),
            Action("end", "Go to the end", lambda w: w.playback.step(w.playback.clock.frames), "End", "skip-next", _media),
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
            Action("character", "Choose the character…", lambda w: w.files.choose_character(), icon="account-edit-outline"),
            Action("no_character", "Use no character", lambda w: w.session.character.choose(None)),
            Action("smpl_bodies", "Use my SMPL files…", lambda w: w.files.choose_bodies()),
            Action("built_in_body", "Use the built-in body", lambda w: w.session.set_body_folder(None), when=lambda w: w.session.preferences.body_folder),
            None,
            Action("zoom_in", "Zoom the timeline in", lambda w: w.timeline.view.zoom(1.5), "+ =", "magnify-plus-outline", _media),
            Action("zoom_out", "Zoom the timeline out", lambda w: w.timeline.view.zoom(1 / 1.5), "-", "magnify-minus-outline", _media),
            Action("zoom_fit", "Show the whole clip", lambda w: w.timeline.view.fit(), "0", "arrow-expand-horizontal", _media),
            Action("reset_panels", "Put the panels back", lambda w: w.reset_panels()),
        ],
        "Help": [
            Action("palette", "Command palette", lambda w: show_palette(w, w.commands.values()), "Ctrl+P"),
            Action("keys", "Key sheet", lambda w: show_keys(w, w.commands.by_menu), "? F1"),
            Action("remap", "Change the keys…", lambda w: KeysDialog(w, w.commands).open()),
        ],
    }
    # fmt: on
