"""Finds the package, which is in the folder above in a checkout, and beside this file in an sdist."""

from pathlib import Path

from setuptools import find_packages, setup  # type: ignore[import-untyped]
from setuptools.command.sdist import sdist  # type: ignore[import-untyped]

ROOT = "." if Path("PKG-INFO").exists() else ".."


class SdistWithCode(sdist):
    """setuptools would copy the files of the folder above to outside the archive."""

    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        """Copy each file to its path without the leading `..`."""
        above = [Path(file) for file in files if Path(file).parts[0] == ".."]
        super().make_release_tree(base_dir, [file for file in files if Path(file) not in above])
        for file in above:
            target = Path(base_dir, *file.parts[1:])
            target.parent.mkdir(parents=True, exist_ok=True)
            self.copy_file(str(file), str(target))


setup(package_dir={"": ROOT}, packages=find_packages(ROOT, include=["casetag*"]), cmdclass={"sdist": SdistWithCode})
