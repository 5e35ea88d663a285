import json

import pytest
import typer
from typer.testing import CliRunner

from casetag.cli.convert import convert
from casetag.errors import InputError

COLUMNS = "Ada NNP B-PER\nleft VBD O\n"
CONLLU = "# sent_id = 1\n1\tAda\tAda\tPROPN\tNNP\t_\t0\troot\t_\t_\n\n"


def run(text, *arguments):
    app = typer.Typer()
    app.command()(convert)
    return CliRunner().invoke(app, arguments, input=text, catch_exceptions=False).stdout


def test_jsonl_has_just_tokens_and_tags():
    assert json.loads(run(CONLLU, "--to", "jsonl")) == {"tokens": ["Ada"], "tags": ["PROPN"]}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (CONLLU, ["--column", "xpos"], "Ada\tNNP\n\n"),
        (COLUMNS, ["--task", "pos"], "Ada\tNNP\nleft\tVBD\n\n"),
        ("Zoë\tNNP".encode("cp1252"), ["--encoding", "cp1252"], "Zoë\tNNP\n\n"),
        ("Hi NATO", ["--task", "truecase", "--input", "tokens"], "Hi\nNATO\n\n"),
    ],
)
def test_the_options_reach_the_reader(text, options, expected):
    assert run(text, "--to", "conll", *options) == expected


def test_conllu_passes_through_unchanged():
    assert run(CONLLU, "--to", "conllu") == CONLLU


@pytest.mark.parametrize("options", [[], ["--task", "ner"]])
def test_entities_go_to_misc_and_come_back(options):
    conllu = run(COLUMNS, "--to", "conllu", *options)
    assert conllu.startswith("# sent_id = 1\n# text = Ada left\n1\tAda" + "\t_" * 7 + "\tNER=B-PER\n")
    assert run(conllu, "--to", "conll") == "Ada\tB-PER\nleft\tO\n\n"


def test_penn_tags_go_to_xpos():
    assert "\n1\tAda\t_\t_\tNNP\t" in run(COLUMNS, "--to", "conllu", "--task", "pos")


@pytest.mark.parametrize("misc", ["name=Fido", "NE=B-PER|Gloss=a\\pb", "name=B-PER\tmore"])
def test_misc_and_further_columns_pass_through(misc):
    given = CONLLU.replace("_\n\n", f"{misc}\n\n")
    assert run(given, "--to", "conllu") == given


@pytest.mark.parametrize("source", ["corpus", "."])
def test_the_input_is_never_the_output(tmp_path, source):
    path = tmp_path / "corpus"
    path.write_text(CONLLU)
    with pytest.raises(InputError, match="both the output and an input"):
        run("", str(tmp_path / source), "--to", "conll", "--out", str(path))
    assert path.read_text() == CONLLU
