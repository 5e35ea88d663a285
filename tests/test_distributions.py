"""The two distributions agree, declare what the code imports, and casetag-lite's dependencies do its jobs."""

import ast
import os
import shutil
import subprocess
import sys
import tarfile
from configparser import ConfigParser
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROVIDERS = {module: set(map(canonicalize_name, names)) for module, names in packages_distributions().items()}
CORPUS = "Met\tVBD\nSarah\tNNP\n\nCall\tVB\nher\tPRP\n\n"

# Every Python process of the test starts with this. A module that is None in sys.modules is as good as not installed.
ONLY_LITE = """
import os, sys
sys.modules.update(dict.fromkeys({hidden}))

def refuse_the_network(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print("the network was used:", event, file=sys.stderr)
        os._exit(9)

sys.addaudithook(refuse_the_network)
"""


def setup_of(folder):
    setup = ConfigParser()
    setup.read(ROOT / folder / "setup.cfg", encoding="utf-8")
    return setup


def listed(lines):
    return set(map(Requirement, filter(None, lines.splitlines())))


def declared(setup):
    return listed(setup["options"]["install_requires"]).union(*map(listed, setup["options.extras_require"].values()))


def with_dependencies(requirements):
    names, waiting = set(), list(requirements)
    while waiting:
        needed = waiting.pop()
        name = canonicalize_name(needed.name)
        if name not in names and (not needed.marker or needed.marker.evaluate({"extra": ""})):
            names.add(name)
            waiting += map(Requirement, requires(name) or ())
    return names


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
            yield from (name.partition(".")[0] for name in names)


COMPLETE, LITE = setup_of("."), setup_of("lite")


def test_lite_is_the_same_package_with_fewer_dependencies():
    for section in ("options.package_data", "options.entry_points"):
        assert dict(LITE[section]) == dict(COMPLETE[section])
    assert listed(LITE["options"]["install_requires"]) < listed(COMPLETE["options"]["install_requires"])
    assert listed(LITE["options.extras_require"]["serve"]) < listed(COMPLETE["options"]["install_requires"])
    assert declared(LITE) < declared(COMPLETE)
    assert (ROOT / "lite" / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


@pytest.mark.slow
def test_lite_s_sdist_holds_the_package_and_builds_it(tmp_path):
    def build(folder, *arguments):
        subprocess.run([sys.executable, "setup.py", "--quiet", *arguments], cwd=folder, check=True)

    files = {
        "casetag/__init__.py",
        "casetag/version.py",
        "casetag/zoo/__init__.py",
        "casetag/zoo/weights/en/model.json",
    }
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text('__version__ = "1"')
    build(shutil.copytree(ROOT / "lite", tmp_path / "lite"), "sdist")
    with tarfile.open(next(tmp_path.glob("lite/dist/*"))) as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")
    (unpacked,) = (tmp_path / "unpacked").iterdir()
    build(unpacked, "build", "--build-lib", "built")
    assert {file.relative_to(unpacked / "built").as_posix() for file in unpacked.glob("built/**/*.*")} == files


def test_every_file_of_the_package_is_shipped():
    patterns = [*COMPLETE["options.package_data"]["casetag"].split(", "), "**/*.py", "**/*.pyc"]
    shipped = {file for pattern in patterns for file in (ROOT / "casetag").glob(pattern)}
    assert {file for file in (ROOT / "casetag").rglob("[!.]*") if file.is_file()} - shipped == set()


def test_every_dependency_has_a_lower_bound_and_a_pin():
    pins = [line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line]
    bounded = {one.name for one in declared(COMPLETE) if any(part.operator == ">=" for part in one.specifier)}
    assert {one.name for one in declared(COMPLETE)} == bounded
    assert [one for one in declared(COMPLETE) if dict(pins).get(one.name, "0") not in one.specifier] == []


@pytest.mark.parametrize("folder", ["casetag", "recipes", "scripts", "tests"])
def test_every_import_is_declared(folder):
    names = {canonicalize_name(one.name) for one in declared(COMPLETE)}
    if folder == "casetag":
        names -= {one.name for one in listed(COMPLETE["options.extras_require"]["dev"])}
    modules = {module for file in (ROOT / folder).rglob("*.py") for module in imports_of(file)}
    assert {module for module in modules & PROVIDERS.keys() if not PROVIDERS[module] & {*names, "casetag"}} == set()


@pytest.fixture(scope="module")
def lite(tmp_path_factory):
    """Runs Python with only casetag-lite's dependencies and no network, and sees that the home folder stays empty."""
    site, home, work = (tmp_path_factory.mktemp(name) for name in ("site", "home", "work"))
    installed = {"casetag", *with_dependencies(listed(LITE["options"]["install_requires"]))}
    hidden = [module for module, names in PROVIDERS.items() if not names & installed]
    (site / "sitecustomize.py").write_text(ONLY_LITE.format(hidden=sorted(set(hidden) - sys.stdlib_module_names)))
    (work / "corpus.tsv").write_text(CORPUS)
    (work / "talk.txt").write_text("i met sarah in austin\n")
    (work / "talk.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\ni met sarah in austin\n")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("CASETAG", "XDG", "ORT"))}
    variables |= {"HOME": str(home), "PYTHONPATH": f"{site}{os.pathsep}{ROOT}"}
    # A file opened with no encoding is not UTF-8 on Windows.
    variables |= {"PYTHONWARNDEFAULTENCODING": "1"}
    not_ours = ",".join(f"ignore::EncodingWarning:regex.{module}" for module in ("_main", "regex"))
    variables |= {"PYTHONWARNINGS": f"error::EncodingWarning,{not_ours}"}

    def run(*arguments):
        result = subprocess.run([sys.executable, *arguments], cwd=work, env=variables, capture_output=True, text=True)
        assert list(home.iterdir()) == []
        return result

    return run


def command(line):
    return "-c", "from casetag.cli.main import main; main()", *line.split()


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("--help", "truecase"),
        ("models", "en-pos"),
        ("tag talk.txt --format table", "B-PER"),
        ("truecase talk.txt", "I met Sarah in Austin"),
        ("punctuate talk.srt --jobs 2", "I met Sarah in Austin."),
        ("punctuate talk.txt --model en-large", "I met Sarah in Austin."),
        ("polish talk.srt --to vtt", "I met Sarah in Austin."),
        ("mentions talk.srt", "Sarah,PER"),
        ("convert corpus.tsv --to conllu", "Sarah"),
        ("evaluate en corpus.tsv", "lowercased"),
    ],
)
@pytest.mark.slow
def test_lite_does_its_jobs_in_private(lite, line, answer):
    result = lite(*command(line))
    assert result.returncode == 0, result.stderr
    assert answer in result.stdout


@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("train corpus.tsv --task pos --out model", "."),
        ("tune corpus.tsv --task pos --out search", "."),
        ("export en-pos saved", "."),
        ("serve", "./lite[serve]"),
    ],
)
@pytest.mark.slow
def test_any_other_command_says_in_one_line_what_to_install(lite, line, target):
    result = lite(*command(line))
    assert result.returncode == 1
    assert result.stderr.endswith(f'which is not installed; run pip install "{target}" in a clone of casetag\n')
    assert result.stderr.count("\n") == 1, result.stderr


CALLS = """
import casetag
corpus = casetag.read("corpus.tsv") * 5
for call in (
    lambda: casetag.Tagger().fit(corpus),
    lambda: casetag.load("en").network,
    lambda: casetag.tune(corpus, out="search"),
    lambda: casetag.cross_validate(casetag.Tagger(), corpus),
):
    try:
        call()
    except casetag.CasetagError as error:
        print(isinstance(error, ImportError), error)
"""


@pytest.mark.slow
def test_python_calls_say_what_to_install(lite):
    result = lite("-c", CALLS)
    assert result.returncode == 0, result.stderr
    assert [line.startswith("True this needs") for line in result.stdout.splitlines()] == [True] * 4, result.stdout
