"""Install both distributions of the last commit as users do, try them, and write their sizes to results/install.json.

Each goes into a fresh environment outside the checkout, first from a wheel that is built from its sdist, and then from
a git URL. Then it is exchanged for the other. A step that fails, or a size past its limit, is an error.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from casetag.files import write_json
from casetag.provenance import environment

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results" / "install.json"
#: Each distribution's folder in the repository.
FOLDERS = {"casetag-lite": "lite", "casetag": "."}
LITE_LIMIT_MB, WHEEL_LIMIT_MB = 260, 80
CORPUS = "the\tDET\ndog\tNOUN\nbarks\tVERB\n\n" * 20


class Environment:
    """A fresh virtual environment, whose commands see nothing of the checkout."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.python = folder, folder / "bin" / "python"
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        (folder / "corpus.tsv").write_text(CORPUS, encoding="utf-8")

    def run(self, *command: str | Path, text: str = "", status: int = 0) -> str:
        """A command's output, or its messages if it is meant to fail."""
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        result = subprocess.run(command, input=text, cwd=self.folder, env=variables, capture_output=True, text=True)
        if result.returncode != status:
            sys.exit(f"{' '.join(map(str, command))} ended with {result.returncode}:\n{result.stderr}")
        return result.stderr if status else result.stdout

    def pip(self, *arguments: str | Path) -> str:
        return self.run(self.python, "-m", "pip", *arguments)

    def expect(self, answer: str, *arguments: str, text: str = "", status: int = 0) -> None:
        """Run casetag, and look for this answer."""
        output = self.run(self.python.with_name("casetag"), *arguments, text=text, status=status)
        if answer not in output:
            sys.exit(f"casetag {' '.join(arguments)} gave {output!r}, without {answer!r}")

    def try_out(self, *, trains: bool) -> None:
        """The main job: tagging, and for the complete distribution training."""
        for model in ("en", "en-large"):
            self.expect("I met Sarah in Austin.", "punctuate", "--model", model, text="i met sarah in austin")
        self.expect("B-PER", "tag", text="i met sarah in austin")
        train = ("train", "corpus.tsv", "--task", "pos", "--profile", "quick", "--out", "model")
        if trains:
            self.expect("", *train)
            self.expect("dog", "tag", "--model", "model", text="the dog barks")
        else:
            self.expect("pip install", *train, status=1)

    def megabytes(self) -> int:
        """The space that it takes on disk, with pip and without bytecode."""
        files = (file for file in self.folder.rglob("*") if "__pycache__" not in file.parts)
        return round(sum(file.lstat().st_blocks for file in files) * 512 / 1e6)


def measure(name: str, wheels: dict[str, Path], clone: Path, folder: Path) -> dict[str, float]:
    """Take one distribution through every way of installing it."""
    place, is_complete = Environment(folder), name == "casetag"
    # uv fetches the dependencies, because it links those that it already has.
    place.run(sys.executable, "-m", "uv", "pip", "install", "--python", place.python, wheels[name])
    sizes = {
        "wheel_mb": round(wheels[name].stat().st_size / 1e6, 1),
        "environment_mb": place.megabytes(),
        "packages": len(json.loads(place.pip("list", "--format", "json", "--exclude", "pip"))),
    }
    place.try_out(trains=is_complete)

    place.pip("uninstall", "--yes", name)
    place.pip("install", f"git+{clone.as_uri()}" + ("" if is_complete else f"#subdirectory={FOLDERS[name]}"))
    place.try_out(trains=is_complete)

    (other,) = wheels.keys() - {name}
    place.pip("uninstall", "--yes", name)
    place.run(sys.executable, "-m", "uv", "pip", "install", "--python", place.python, wheels[other])
    place.try_out(trains=True)
    return sizes


def main() -> None:
    with TemporaryDirectory() as scratch:
        clone, wheels = Path(scratch, "clone"), {}
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        for name, folder in FOLDERS.items():
            out = Path(scratch, "wheels", name)
            build = ["-m", "uv", "build", "--quiet", "--out-dir", str(out), str(clone / folder)]
            subprocess.run([sys.executable, *build], check=True)
            (wheels[name],) = out.glob("*.whl")
        sizes = {name: measure(name, wheels, clone, Path(scratch, name)) for name in FOLDERS}
    print(json.dumps(sizes, indent=1))
    write_json(RESULTS, {"environment": environment(), "distributions": sizes})
    if sizes["casetag-lite"]["environment_mb"] > LITE_LIMIT_MB:
        sys.exit(f"casetag-lite takes more than {LITE_LIMIT_MB} MB")
    if max(size["wheel_mb"] for size in sizes.values()) >= WHEEL_LIMIT_MB:
        sys.exit(f"a wheel has {WHEEL_LIMIT_MB} MB or more")


if __name__ == "__main__":
    main()
