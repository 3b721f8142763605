"""The open clip's linked recordings, and the sound of them all."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.jobs.reporter import Reporter
from app.jobs.threads import ThreadRunner
from app.state.media import Media, load_file
from app.state.session import Session
from locate_core.errors import InputError
from locate_core.motion.library import Kind
from locate_core.project.records import Clip, Link
from locate_core.video import Video
from locate_core.video.sound import Sound, read_sound


@dataclass(frozen=True, eq=False)
class View:
    link: Link
    media: Media


class Recordings(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._thread = session, ThreadRunner(self)
        self._clip: Clip | None = None
        self.links: list[Link] = []
        self.faults: dict[Path, str] = {}
        self._media: dict[Path, Media] = {}
        self._sounds: dict[Path, Sound] = {}
        self._asked: set[Path] = set()
        session.clip_changed.connect(self._switch)
        session.library_changed.connect(self._follow_links)

    @property
    def views(self) -> list[View]:
        return [
            View(link, self._media[link.path]) for link in self.links if link.path in self._media
        ]

    @property
    def sound(self) -> tuple[Sound, float] | None:
        """What is heard, and where it starts: a linked sound file, else the clip, else a video."""
        own = [(self._clip.path, 0.0)] if self._clip else []
        files = [(link.path, link.offset_s) for link in self.links if link.kind == "sound"]
        ranked = [*files, *own, *((link.path, link.offset_s) for link in self.links)]
        return next(((self._sounds[p], at_s) for p, at_s in ranked if p in self._sounds), None)

    @property
    def film(self) -> tuple[Video, float] | None:
        """The first video, and where it starts."""
        linked = ((view.media, view.link.offset_s) for view in self.views)
        every = [(self._session.media, 0.0), *linked]
        return next(((media, at_s) for media, at_s in every if isinstance(media, Video)), None)

    def _switch(self) -> None:
        self._thread.discard()
        self._clip = self._session.clip if self._session.media else None
        self.links, self.faults, self._media, self._sounds, self._asked = [], {}, {}, {}, set()
        self._follow_links()
        if self._clip and self._clip.kind == Kind.VIDEO:
            self._read_sound(self._clip.path)
        self.changed.emit()

    def _follow_links(self) -> None:
        links = self._session.project.links(self._clip.id) if self._clip else []
        if not self._clip or links == self.links:
            return
        self.links = links
        for link in (link for link in links if link.path not in self._asked):
            self._asked.add(link.path)
            if link.kind != "sound":
                work = partial(_load, link, self._clip, self._thread.reporter())
                done = partial(self._loaded, link.path)
                self._thread.run(work, done, partial(self._failed, link.path))
            if link.kind != "motion":
                self._read_sound(link.path)
        self.changed.emit()

    def _read_sound(self, path: Path) -> None:
        work = partial(read_sound, path, partial(self._thread.reporter().progress, "Reading", 0))
        self._thread.run(work, partial(self._heard, path), partial(self._failed, path))

    def _loaded(self, path: Path, media: Media) -> None:
        self._media[path] = media
        self.changed.emit()

    def _heard(self, path: Path, sound: Sound | None) -> None:
        if sound:
            self._sounds[path] = sound
            self.changed.emit()

    def _failed(self, path: Path, error: InputError) -> None:
        self.faults[path] = error.cause
        self._session.noticed.emit(f"{path.name}: {error.cause}")
        self.changed.emit()


def _load(link: Link, clip: Clip, reporter: Reporter) -> Media:
    options = replace(clip.options, fps=None, up=None)
    scan, media = load_file(
        link.path, Kind(link.kind), options, partial(reporter.progress, "Reading")
    )
    if not media:
        raise scan.error or InputError("cannot be read")
    return media
