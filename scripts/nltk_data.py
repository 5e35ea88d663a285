"""Make sure that the named corpora's NLTK data is here, taking it from conda-forge if NLTK's server is out of reach.

Usage: python scripts/nltk_data.py NAME...

Names that need nothing from NLTK are passed over, so the Makefile can hand on whatever corpus it was given.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from casetag.corpora.download import NLTK_FOLDER, RESOURCES, Resource, find, locate
from casetag.corpora.registry import CORPORA
from casetag.errors import CasetagError, MissingDataError
from casetag.files import atomic_file, atomic_folder, cache_folder

INSTALLERS = ("micromamba", "mamba", "conda")


def nltk_resources(names: Iterable[str]) -> set[Resource]:
    """What these corpora and resources need from NLTK."""
    known = {name: corpus.resources for name, corpus in CORPORA.items()}
    known |= {name: (resource,) for name, resource in RESOURCES.items()}
    needed = (resource for name in names for resource in known.get(name.partition(":")[0], ()))
    return {resource for resource in needed if resource.path.startswith(f"{NLTK_FOLDER}/")}


def keep(resource: Resource, package: Path) -> None:
    """Copy a resource from the installed package into casetag's cache, if the package has it."""
    if resource.members:
        folder, target = package / resource.path, cache_folder("data", resource.path)
        if folder.is_dir():
            # The Treebank sample comes in four forms, of which casetag reads one.
            read_folders = {folder / Path(member).parent for member in resource.members}
            with atomic_folder(target) as draft:
                shutil.copytree(
                    folder,
                    draft,
                    ignore=lambda parent, names: [
                        name for name in names if (path := Path(parent, name)).is_dir() and path not in read_folders
                    ],
                    dirs_exist_ok=True,
                )
    elif resource.stand_in and (package / resource.stand_in).is_file():
        with atomic_file(cache_folder("data", resource.stand_in)) as draft:
            shutil.copyfile(package / resource.stand_in, draft)


def install_from_conda_forge(installer: str) -> None:
    """Keep all that the registry can use, so that the large package is needed only once."""
    with tempfile.TemporaryDirectory(prefix="casetag-nltk-") as scratch:
        prefix = Path(scratch, "environment")
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        if subprocess.run([installer, "create", *options, "--prefix", prefix, "nltk_data"], stdout=2).returncode:
            return
        for resource in nltk_resources([*CORPORA, *RESOURCES]):
            if find(resource) is None:
                keep(resource, prefix / "lib")


def provide(resource: Resource) -> None:
    """Find or download a resource, or else fall back on conda-forge."""
    try:
        locate(resource)
    except MissingDataError as error:
        installer = next(filter(shutil.which, INSTALLERS), None)
        if installer is None:
            raise MissingDataError(f"{error}. Or install micromamba, which can get it from conda-forge") from None
        print(
            f"{resource.path} cannot be had from NLTK's server. Taking it from conda-forge's nltk_data package "
            f"with {installer} (about 500 MB, once).",
            file=sys.stderr,
        )
        install_from_conda_forge(installer)
        if find(resource) is None:
            raise MissingDataError(f"{installer} could not supply it either. {error}") from None


def main(names: list[str]) -> None:
    """Provide what the names need, or exit with one message."""
    try:
        for resource in nltk_resources(names):
            provide(resource)
    except (CasetagError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
