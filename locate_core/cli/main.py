"""Running a subcommand. Only its own module is loaded, and torch only if it must be."""

import os
import sys
from importlib import import_module
from keyword import iskeyword

import typer

from locate_core.cli import COMMANDS
from locate_core.cli.console import complain, write_utf8
from locate_core.errors import InputError

_HELP = (
    "Label and find human actions. With files, folders or a project in place of a command, "
    "or with nothing, it opens the window."
)


def main() -> None:
    # torch's idle threads spin for long, which on a busy machine starves the one with work to do.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    app = typer.Typer(
        help=_HELP,
        callback=lambda: None,  # keeps a lone command a subcommand
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [word for word in sys.argv[1:2] if word in COMMANDS] or COMMANDS:
        module = import_module(f"locate_core.cli.{COMMANDS[name]}")
        app.command(name)(getattr(module, f"{name}_" if iskeyword(name) else name))
    write_utf8()
    try:
        app(prog_name="locate-studio")
    except InputError as error:
        complain(error)
        sys.exit(1)
    except MemoryError:
        sys.exit("out of memory")
