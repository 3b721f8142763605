"""The recordings that are linked with the open clip, beside it and on its playhead."""

from math import ceil, sqrt

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from app.jobs.runner import close_runners
from app.jobs.threads import ThreadRunner
from app.panels.video.frames import as_image
from app.panels.viewport.sketch_view import SketchView
from app.panels.viewport.stage import Stage
from app.state.media import Take
from app.state.playback import Playback
from app.state.recordings import Recordings
from app.widgets.basic import column, text_label
from app.widgets.theme import DEEP, MUTED
from locate_core.video import Video


class LinkedVideo(QWidget):
    def __init__(self, video: Video) -> None:
        super().__init__()
        self.video, self._thread = video, ThreadRunner(self)
        self._image = QImage()
        self.frame: int | None = None  # the one that is shown; None outside the recording
        self._wanted: int | None = None

    def show_time(self, time_s: float) -> None:
        self._wanted = self.video.frame_at(time_s) if 0 <= time_s < self.video.duration_s else None
        self._fetch()

    def _fetch(self) -> None:
        """The latest request wins."""
        wanted = self._wanted
        if self._thread.busy or wanted == self.frame:
            return
        if wanted is None:
            self._show(None, QImage())
        else:
            self._thread.run(
                lambda: as_image(self.video.frame(wanted)), lambda image: self._show(wanted, image)
            )

    def _show(self, frame: int | None, image: QImage) -> None:
        self.frame, self._image = frame, image
        self.update()
        self._fetch()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(DEEP))
            if self.frame is None:
                painter.setPen(QColor(MUTED))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Not recording then")
                return
            size = self._image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
            place = QRectF(0, 0, size.width(), size.height())
            place.moveCenter(QRectF(self.rect()).center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self._image)


class LinkedTake(SketchView):
    def __init__(self, take: Take) -> None:
        self.stage = Stage()
        super().__init__(self.stage)
        self._motion = take.motion
        self.stage.set_take(take)
        self.installEventFilter(self.stage)

    def show_time(self, time_s: float) -> None:
        frame = int(time_s * self._motion.fps + 1e-6)
        self.stage.set_frame(min(max(frame, 0), len(self._motion.joints) - 1))


class LinkedViews(QWidget):
    def __init__(self, playback: Playback, recordings: Recordings) -> None:
        super().__init__()
        self._playback, self._recordings = playback, recordings
        self.pictures: dict[int, LinkedVideo | LinkedTake] = {}  # by link id
        self._offsets_s: dict[int, float] = {}
        self._cells: list[QWidget] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self.setMinimumWidth(160)
        recordings.changed.connect(self._arrange)
        playback.moved.connect(self._follow)
        self.hide()

    def _arrange(self) -> None:
        views = self._recordings.views
        self._offsets_s = {view.link.id: view.link.offset_s for view in views}
        if list(self._offsets_s) != list(self.pictures):
            self._clear()
            across = ceil(sqrt(len(views) / 2))
            for place, view in enumerate(views):
                media = view.media
                picture = LinkedVideo(media) if isinstance(media, Video) else LinkedTake(media)
                name = text_label(view.link.path.name, "hint")
                name.setIndent(6)
                name.setFixedHeight(self.fontMetrics().height() + 8)
                column(cell := QWidget(), name, picture).setStretchFactor(picture, 1)
                self._grid.addWidget(cell, *divmod(place, across))
                self._cells.append(cell)
                self.pictures[view.link.id] = picture
        self.setVisible(bool(views))
        self._follow()

    def _clear(self) -> None:
        close_runners(self)
        for picture in self.pictures.values():
            if isinstance(picture, LinkedVideo):
                picture.video.close()
        for cell in self._cells:
            cell.hide()
            cell.deleteLater()
        self.pictures, self._cells = {}, []

    def _follow(self) -> None:
        """Each shows the middle of the clip's frame."""
        now_s = (self._playback.time_s + self._playback.frame_end_s) / 2
        for link_id, picture in self.pictures.items():
            picture.show_time(now_s - self._offsets_s[link_id])
