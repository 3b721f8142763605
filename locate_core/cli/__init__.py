"""The `locate-studio` subcommands."""

COMMANDS = ("info", "convert", "predict", "train", "benchmark", "evaluate", "add", "export")
