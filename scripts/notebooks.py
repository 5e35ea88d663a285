"""Execute notebooks in place, each from its own folder. Usage: python scripts/notebooks.py NOTEBOOK..."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from casetag.files import write_text


def execute(file: Path) -> None:
    notebook = nbformat.read(file, as_version=4)
    # Without timings, a notebook whose results are the same is left as it was.
    NotebookClient(notebook, timeout=None, record_timing=False).execute(cwd=file.parent)
    for cell in notebook.cells:  # Warnings name the folders of whoever ran it.
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    write_text(file, nbformat.writes(notebook) + "\n")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        execute(Path(name))
        print(f"executed {name}")
