import os
import shutil

from locate_core.project import clip_edits, library_edits
from locate_core.project.project import Project
from locate_core.scan import scan
from locate_core.workflows.watch import Changes, sync_watched


def test_new_changed_and_removed_files_are_picked_up_and_no_work_is_lost(tmp_path, sample):
    (folder := tmp_path / "stage" / "day1").mkdir(parents=True)

    def put(name, time_s=1):
        os.utime(shutil.copy(sample, folder / f"{name}.npz"), (time_s, time_s))

    def keys():
        return sorted(clip.key for clip in project.clips())

    for name in "abcd":
        put(name)
    shutil.copy(sample, folder / "still_copying.npz")
    with Project(tmp_path / "a.locate", create=True) as project:
        library_edits.watch(project, folder.parent)
        assert sync_watched(project) == Changes(added=4)
        (folder / "still_copying.npz").unlink()
        a, _, _, d = clips = project.clips()
        project.store_scans({clip.id: scan(clip.path, clip.options)[0] for clip in clips})
        assert sync_watched(project) == Changes()

        library_edits.toggle_tag(project, [a.id], "keep")
        clip_edits.remove(project, [d.id])
        for name in "ab":
            (folder / f"{name}.npz").unlink()
        put("c", 2)
        put("e")
        assert sync_watched(project) == Changes(added=1, changed=2, removed=1)
        assert keys() == ["day1/a", "day1/c", "day1/e"]

        folder.parent.rename(tmp_path / "unplugged")
        assert sync_watched(project) == Changes() and len(keys()) == 3
