"""Decoding the frame that is wanted, off the window's thread. The latest request wins."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from app.jobs.threads import ThreadRunner
from app.state.session import Session
from locate_core.video import Picture, Video

_NEAR_FRAMES = 12  # a frame this near the wanted one is still worth finishing


def as_image(picture: Picture) -> QImage:
    height, width = picture.shape[:2]
    image = QImage(picture.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


class Frames(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._playback = session, session.playback
        self.image = QImage()
        self.frame: int | None = None  # the one in `image`; None for a stand-in
        self._video: Video | None = None
        self._thread = ThreadRunner(self)
        self._patient = False
        session.clip_changed.connect(self._switch)
        session.loader.first_picture.connect(lambda picture: self._show(None, as_image(picture)))
        self._playback.moved.connect(self._fetch)

    def _switch(self) -> None:
        old, self._video, self.frame = self._video, self._session.video, None
        self._thread.discard()
        if old and old is not self._video:
            self._thread.run(old.close, lambda _: self._fetch(), self._session.failed.emit)
        self._fetch()

    def _fetch(self) -> None:
        video, frame = self._video, self._playback.frame
        self._patient = self._playback.playing
        if not video or self._thread.busy or frame == self.frame:
            return

        def stale() -> bool:
            moved_on = not self._patient and abs(self._playback.frame - frame) > _NEAR_FRAMES
            return moved_on or video is not self._video

        def decode() -> QImage | None:
            picture = video.frame_unless(frame, stale)
            return None if picture is None else as_image(picture)

        def decoded(image: QImage | None) -> None:
            if image is not None:
                self._show(frame, image)
            self._fetch()

        self._thread.run(decode, decoded, lambda error: self._session.noticed.emit(str(error)))

    def _show(self, frame: int | None, image: QImage) -> None:
        self.frame, self.image = frame, image
        self.changed.emit()
