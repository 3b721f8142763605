"""The window. Its work is done by `locate_core`."""
