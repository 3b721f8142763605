"""Write docs/keys.md from the window's table of actions: `python -m scripts.write_keys`."""

from pathlib import Path

from app.actions import menus

PAGE = Path(__file__).parents[1] / "docs" / "keys.md"
_HEAD = """# Keys

`?` shows these in the window, and Ctrl+P finds any action by name, with or without a key.
**Help > Change the keys** gives an action others. On macOS, Ctrl is Command.
"""
_DIGITS = ("`1` to `9`", "Label the selection, or from the mark to here, as that class")


def page():
    lines = [_HEAD]
    for menu, actions in menus().items():
        rows = []
        for action in actions:
            if action and action.keys and action.keys not in list("23456789"):
                names = dict.fromkeys(action.keys.replace("Return", "Enter").split())
                keys = ", ".join(f"`{name}`" for name in names)
                row = _DIGITS if action.keys == "1" else None
                rows.append("| {} | {} |".format(*row or (keys, action.title.rstrip("…"))))
        if rows:
            lines += [f"## {menu}\n", "| Keys | Action |", "| --- | --- |", *rows, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
