"""What the window has open: the project, the clip, the selection, the playhead and undo."""
