"""`python -m locate_core`: the subcommands, for `torchrun -m` and for child processes."""

from locate_core.cli.main import main

if __name__ == "__main__":
    main()
