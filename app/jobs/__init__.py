"""Work that is kept off the window's thread."""
