"""The guard that a command puts up before its work, so that nothing it writes replaces anything it reads."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from casetag.errors import SettingsError
from casetag.files import PathLike, Sources, guarded

#: A shell can point this at an input, as in `casetag tag talk.txt >> talk.txt`.
STANDARD_OUTPUT = "/dev/stdout"
#: `main` closes this when the command ends.
until_exit = ExitStack()


def _paths(argument: PathLike) -> Iterator[PathLike]:
    """The files and folders that an argument may stand for."""
    from casetag.zoo.shipped import SHIPPED

    if argument == "-":
        yield "/dev/stdin"
    elif isinstance(argument, str) and argument in SHIPPED:
        yield SHIPPED[argument].path
    elif isinstance(argument, Path) or Path(argument).exists():
        yield argument
    else:
        from casetag.corpora.download import find
        from casetag.corpora.registry import CORPORA

        name, _, source = str(argument).partition(":")
        yield from filter(None, map(find, CORPORA[name].resources)) if name in CORPORA else [source]


def guard(outputs: Iterable[PathLike | None], source: Sources, *others: PathLike | None) -> None:
    """`casetag.files.guarded` for the rest of the command.

    The inputs are given as the user typed them: a path, `-`, the name of a shipped model or a corpus, or an
    embedding's `KIND:SOURCE`.

    Example:
        >>> guard([out], train, dev, init, settings, *embeddings)
    """
    sources = [path for one in (source if isinstance(source, list) else [source]) if one for path in _paths(one)]
    until_exit.enter_context(guarded(outputs, sources, *(path for one in others if one for path in _paths(one))))


def output_file(out: str, source: str, name: str) -> Path:
    """The file that `--out` means. A folder, or a name that ends in a slash, gets a file of this `name`."""
    if not (out.endswith(("/", os.sep)) or Path(out).is_dir()):
        return Path(out)
    if source == "-":
        raise SettingsError(f"--out {out} is a folder, and standard input has no name to give a file; name the file")
    return Path(out, name)
