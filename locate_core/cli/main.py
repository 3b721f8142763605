"""The table of subcommands. Each imports torch only when it runs, and only if it must."""

import sys

import typer

from locate_core.cli import evaluating, motion, predicting, projects, training
from locate_core.cli.console import complain
from locate_core.errors import InputError

app = typer.Typer(
    help="Label and find human actions. With files, folders or a project in place of a command, "
    "or with nothing, it opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    motion.info,
    motion.convert,
    predicting.predict,
    training.train,
    training.benchmark,
    evaluating.evaluate,
    projects.add,
    projects.export,
):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="locate-studio")
    except InputError as error:
        complain(error)
        sys.exit(1)
