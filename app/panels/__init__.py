"""The parts of the main window. Each reads the session and follows its signals."""
