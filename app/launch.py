"""The `locate-studio` command: a subcommand if one is named, and otherwise the window."""

import sys
from difflib import get_close_matches
from pathlib import Path


def main() -> None:
    # Imports wait until the choice is made: subcommands must run where Qt cannot.
    arguments = sys.argv[1:]
    if arguments and (arguments[0].startswith("-") or _is_command(arguments[0])):
        from locate_core.cli.main import main as run_command

        run_command()
    else:
        from app.start import run_window

        sys.exit(run_window([Path(argument) for argument in arguments]))


def _is_command(word: str) -> bool:
    """Whether a word is a subcommand, or a misspelt one, which should get a correction."""
    from locate_core.cli import COMMANDS

    return word in COMMANDS or (
        not Path(word).exists() and bool(get_close_matches(word, COMMANDS, cutoff=0.75))
    )
