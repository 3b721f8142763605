"""What happens to an exception that nothing expected."""

import logging
import sys
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QWidget

from app.dialogs.messages import show_message
from locate_core.errors import InputError

LOG_NAME = "locate-studio.log"


def report_crashes(window: QWidget, home: Path) -> None:
    """Log and show whatever a slot raises. Qt hands it to `sys.excepthook`, and carries on."""
    path, log = home / LOG_NAME, logging.getLogger("locate-studio")
    log.handlers = [
        RotatingFileHandler(path, maxBytes=10**6, backupCount=1, encoding="utf-8", delay=True)
    ]
    log.handlers[0].setFormatter(logging.Formatter("%(asctime)s %(message)s"))

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, InputError):
            show_message(window, str(error))
            return
        log.error("Unexpected error", exc_info=error)
        text = (
            f"Something went wrong ({kind.__name__}: {str(error)[:300]}).\n\n"
            f"Every edit that you have seen is saved. The details are in {path}."
        )
        show_message(window, text, "Unexpected error", "".join(traceback.format_exception(error)))

    sys.excepthook = report
