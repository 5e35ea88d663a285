"""The `casetag` command. Each subcommand is the function or typer app of its name in the module of its name."""

import logging
import os
import sys
from importlib import import_module

import typer

from casetag.errors import CasetagError

COMMANDS = ("tag", "truecase", "train", "evaluate", "tune", "reproduce", "export", "serve", "convert", "models", "data")


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    """The app with these subcommands."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def casetag() -> None:
        """POS tags, entities and capitals for text whose capitals cannot be trusted."""

    for name in names:
        module = import_module(f"casetag.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


def main() -> None:
    """Run a command. A user's mistake gets one line on standard error."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("casetag").setLevel(logging.INFO)
    try:
        build_app(tuple(name for name in sys.argv[1:2] if name in COMMANDS) or COMMANDS)()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (CasetagError, OSError) as error:
        sys.exit(f"casetag: {error}")
