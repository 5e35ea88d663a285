"""The `casetag` command. Each subcommand is the function or typer app of its name in the module of its name."""

import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from casetag.cli.guard import until_exit
from casetag.errors import CasetagError, MissingPackageError
from casetag.grids import escape_controls
from casetag.version import __version__

COMMANDS = (
    *("polish", "punctuate", "truecase", "tag", "mentions"),
    *("train", "evaluate", "tune", "reproduce"),
    *("export", "serve", "convert", "models", "data"),
)
#: These share their options, and so a module.
_MODULES = dict.fromkeys(("polish", "punctuate", "truecase"), "rewrite")
_INTERRUPTED = 130


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"casetag {__version__}")
        raise typer.Exit


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    """The app with these subcommands."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )

    @app.callback()
    def casetag(
        version: Annotated[
            bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
        ] = False,
    ) -> None:
        """Punctuation, capitals, POS tags and entities for transcripts and other text that lacks them."""

    for name in names:
        module = import_module(f"casetag.cli.{_MODULES.get(name, name)}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


class _Messages(logging.Handler):
    """Writes to whatever `sys.stderr` is at the time, so that messages appear above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        message = ("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()
        print(escape_controls(message, keep_lines=True), file=sys.stderr)


def prepare_process() -> None:
    """Write UTF-8 with line ends as they are, and send the library's log to standard error."""
    # At its usual pace, the collector spends a third of the time on a long transcript walking objects that all live.
    gc.set_threshold(100_000, 20, 100)
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # Under PYTHONUNBUFFERED, a write that a full disk cuts short passes for a whole one. With a buffer it fails.
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", buffering=1, encoding="utf-8", closefd=False)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    logger = logging.getLogger("casetag")
    logger.handlers, logger.propagate = [_Messages()], False
    logger.setLevel(logging.INFO)
    for noisy in ("tensorflow", "absl", "matplotlib"):
        logging.getLogger(noisy).addFilter(lambda record: record.levelno >= logging.ERROR)


def _exit(status: int | str) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again on its way out, and print a second complaint.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(escape_controls(status, keep_lines=True) if isinstance(status, str) else status)


def _run(arguments: list[str]) -> None:
    # Only the command that runs is imported.
    names = () if arguments == ["--version"] else tuple(name for name in arguments[:1] if name in COMMANDS) or COMMANDS
    try:
        with until_exit:
            build_app(names)(arguments, prog_name="casetag")
    except SystemExit as ending:
        # typer makes a closed pipe a failure, though `casetag tag | head` has done what was asked.
        if isinstance(ending.__context__, BrokenPipeError):
            raise ending.__context__ from None
        if ending.code:
            raise
    sys.stdout.flush()


def main() -> None:
    """Run a command. A user's mistake gets one line on standard error."""
    prepare_process()
    try:
        _run(sys.argv[1:])
    except BrokenPipeError:
        _exit(0)
    except KeyboardInterrupt:
        _exit(_INTERRUPTED)
    except ModuleNotFoundError as error:
        _exit(f"casetag: {MissingPackageError(error.name)}")
    except CasetagError as error:
        _exit(f"casetag: {error}")
    except OSError as error:
        _exit(f"casetag: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except MemoryError:
        _exit("casetag: out of memory")
