"""The manual's samples run, and its links lead somewhere.

A page's `sh` and `python` blocks run in order in one empty folder. A block marked `corpus` needs CASETAG_DATA, and one
marked `manual` takes minutes, never ends, or needs a download or another machine. A `text` block
straight after a sample is what it prints.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("casetag/zoo/weights/*.md"))]
BLOCK = re.compile(
    r"^```(sh|python)(?: (corpus|manual))?\n((?:(?!```).*\n)*)```(?:\n\n```text\n((?:(?!```).*\n)*)```)?", re.MULTILINE
)


def quick_blocks(page):
    marks = ("", "corpus") if os.environ.get("CASETAG_DATA") else ("",)
    return [(language, code, shown) for language, mark, code, shown in BLOCK.findall(page.read_text()) if mark in marks]


def run(language, code, folder):
    command = ["bash", "-euo", "pipefail"] if language == "sh" else [sys.executable]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run([*command, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, f"{code}\n{result.stderr}"
    return result.stdout


def page_case(page):
    reads_corpora = any(mark == "corpus" for _, mark, *_ in BLOCK.findall(page.read_text()))
    needs = [pytest.mark.real_data] if reads_corpora and os.environ.get("CASETAG_DATA") else []
    return pytest.param(page, id=page.name, marks=[pytest.mark.slow, *needs])


@pytest.mark.parametrize("page", list(map(page_case, filter(quick_blocks, PAGES))))
def test_the_quick_samples_run(page, tmp_path):
    for language, code, shown in quick_blocks(page):
        assert shown in run(language, code, tmp_path), code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_readme_shows_the_demo_s_real_output():
    recipe = re.search(r"^demo:.*\n((?:\t.*\n)+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    output = run("sh", recipe.replace("\t@", "").replace("$(BIN)/", ""), ROOT)
    output, readme = re.sub(" +\n", "\n", output), BLOCK.sub("", (ROOT / "README.md").read_text())
    shown = re.findall(r"^```text\n(.*?)^```", readme, re.MULTILINE | re.DOTALL)
    assert shown
    assert [block for block in shown if block not in output] == []


@pytest.mark.parametrize("results", ["accuracy.json", "speech.json"])
def test_the_model_cards_show_the_recorded_scores(results):
    cards = "".join(card.read_text() for card in ROOT.glob("casetag/zoo/weights/*.md"))
    scores = json.loads((ROOT / "results" / results).read_text())["scores"]
    systems = [figures for test in scores.values() for figures in test.values()]
    cells = [f"{figures.pop('calibration error'):.2f}" for figures in systems if "calibration error" in figures]
    cells += [" / ".join(f"{figure:.2f}" for figure in figures.values()) for figures in systems]
    assert cells
    assert [cell for cell in cells if cell not in cards] == []
