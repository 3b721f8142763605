"""The `locate-studio` subcommands."""

# Each is the function of its name in one of this package's modules.
COMMANDS = {
    "info": "motion",
    "convert": "motion",
    "predict": "predicting",
    "actors": "actors",
    "train": "training",
    "benchmark": "training",
    "adapt": "training",
    "resume": "training",
    "evaluate": "evaluating",
    "add": "projects",
    "search": "searching",
    "import": "exchanging",
    "export": "exchanging",
    "scheme": "scheme",
    "statistics": "scheme",
}
