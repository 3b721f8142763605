"""CSV, with a row for each span."""

import csv
import io

from locate_core.labels.span import LabelSet

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def dumps(labels: LabelSet) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # Without this mark, Excel reads UTF-8 as the local code page.
    writer = csv.writer(text)
    writer.writerow(["clip", "label", "start", "end"])
    writer.writerows(
        [_as_text(key), _as_text(span.label), f"{span.start_s:.6f}", f"{span.end_s:.6f}"]
        for key, clip in labels.clips.items()
        for span in clip.spans
    )
    return text.getvalue()


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
