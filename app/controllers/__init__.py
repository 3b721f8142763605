"""What keys, menus and background results do to the state. Nothing here draws."""
