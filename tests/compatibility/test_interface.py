"""A program that follows a release's user docs keeps working.

The lists are written by hand from the README, the manual and the notebooks. Any other name may change.
"""

import inspect
import pkgutil

import pytest
import typer

import casetag
from casetag import errors, experiments
from casetag.cli.main import build_app
from casetag.corpora.flavors import FLAVORS
from casetag.corpora.registry import CORPORA
from casetag.serving.server import create_app
from casetag.zoo.presets import PRESETS
from casetag.zoo.settings import SETTING_NAMES
from casetag.zoo.shipped import SHIPPED

#: Each call's arguments. Those after `*` are given by name, and a `=` marks one that may be left out.
CALLS = {
    "load": "model * precision= entities=",
    "Tagger": "task= preset= casing= * embeddings= profile= truecaser= init= language= epochs=",
    "Tagger.__call__": "self text * keep_capitals=",
    "Tagger.pipe": "self texts * columns= keep_capitals= confidence= batch_size= paragraphs=",
    "Tagger.punctuate": "self text * keep_capitals= words=",
    "Tagger.punctuate_stream": "self chunks * keep_capitals= paragraphs=",
    "Tagger.restore": "self text * keep_capitals= words=",
    "Tagger.restore_all": "self texts * keep_capitals= paragraphs=",
    "Tagger.predict": "self sentences * column= keep_capitals=",
    "Tagger.tag": "self sentences * columns= keep_capitals=",
    "Tagger.with_words": "self words",
    "Tagger.fit": "self train dev= * strategy= checkpoint= callbacks= teacher=",
    "Tagger.dataset": "self sentences * training= batch_size=",
    "Tagger.evaluate": "self test * column= ignore= strict= rename= errors=",
    "Tagger.save": "self folder",
    "Document.to_json": "self",
    "Document.to_frame": "self rows=",
    "Sentence": "tokens tags= * columns=",
    "Head": "task column= decoder= * depth= weight=",
    "read": "source * task= column= format= encoding= language= labelled=",
    "iter_read": "source * task= column= format= encoding= language= labelled=",
    "write": "sentences destination format",
    "load_corpus": "name * task= column=",
    "read_transcript": "path * format= field= encoding=",
    "parse_transcript": "content * format= field=",
    "restore_transcript": "tagger transcript * punctuate= keep_capitals=",
    "cross_validate": "tagger sentences * folds= shuffle= dev= checkpoint=",
    "draw_curves": "search",
    "experiments.reproduce": "name * profile= corpus= embeddings= settings= truecaser= only= jobs= out=",
    "experiments.chart": "table",
    "text.tokenizer.Tokenizer": "language=",
    "text.tokenizer.Tokenizer.sentences": "self text",
    "text.tokenizer.Tokenizer.iter_sentences": "self text",
    "text.tokenizer.Tokenizer.form": "self surface",
    "text.learned_tokenizer.LearnedTokenizer.fit": "sentences",
    "text.markup.prose": "text",
    "corpora.speech.recordings": "corpus split",
    "corpora.writing.write": "sentences destination format",
    "tasks.get_task": "name",
}
NAMES = """
    tune load_search CasetagError Token Entity experiments.Table.load
    Tagger.columns Tagger.labels Tagger.model Tagger.network Tagger.history
    Document.tokens Document.sentences Document.entities Document.truecased
    Token.text Token.start Token.end Token.upos Token.xpos Token.ner Token.truecased Token.confidence Token.confidences
    Entity.text Entity.label Entity.start Entity.end Entity.confidence Sentence.tokens Sentence.tags Sentence.columns
    text.tokenizer.is_verbatim features.keys.shape features.vectors.load_vectors features.vectors.VectorTable.lookup
    baselines.indonesian.tagger.IndonesianRules network.contextual.registry.open_contextual
    network.CharacterCnn network.CrfHead network.Lookup network.Network network.Place network.Window
"""
ERRORS = "InputError LimitError SettingsError ModelError MissingDataError MissingPackageError DivergedError"

_READING = "--model -m --words --field --input --encoding --out --jobs -j --drop-capitals --paragraphs"
_TRAINING = (
    "--task --preset --profile --casing --column --dev --embedding --epochs --init --set --seed --strategy --out"
)
COMMANDS = {
    "punctuate": f"{_READING} --readable",
    "truecase": f"{_READING} --readable",
    "tag": f"{_READING} --entities --format --column",
    "train": f"{_TRAINING} --settings --head --teacher --unlabelled --truecaser --language --folds --shuffle --json",
    "tune": f"{_TRAINING} --space --random --workers --train-sentences --dev-sentences",
    "evaluate": "--task --column --ignore --map --strict --errors --confusion --json --input --encoding",
    "convert": "--to --out --task --column --language --input --encoding",
    "reproduce": "--profile --corpus --embedding --settings --truecaser --only --jobs --out",
    "export": "--format --entities",
    "serve": "--host --port --entities",
    "models": "",
    "data": "",
}
CHOICES = [
    (SHIPPED, "en en-large en-pos en-ner en-truecase en-truecase-char"),
    (FLAVORS, "cased uncased both half random truecase-all truecase-test"),
    (experiments.TABLES, "table1 table4 table6 table8 table9 table10 table11"),
    (experiments.TABLES, "idn-table1 idn-table2 idn-table3 idn-casing idn-tries"),
    (
        PRESETS,
        "bilstm bilstm-crf bert crfsuite majority memo memo-frequent id-rules paper-pos paper-ner paper-truecase",
    ),
    (PRESETS, "idn-best idn-bilstm idn-bilstm-crf idn-ff idn-ff-crf"),
    (
        CORPORA,
        "brown btc conll2000 conll2002-es conll2002-nl conll2003 idn idn-1 idn-5 ptb ptb-reduced treebank-sample",
    ),
    (CORPORA, "ud-en-ewt ud-hu-szeged uner-en-ewt wiki wikigold wikineural-en wikisplit wnut17"),
    (
        SETTING_NAMES,
        """affix_size average_weights batch_size batch_tokens bert_layers buckets casing casing_shares character_filters
        character_size character_units clip_norm crfsuite_iterations crfsuite_l2 crfsuite_window decay decoder
        dense_units dropout embeddings encoder epochs filter_width fine_tune fold_shouting fold_words freeze_pieces
        halve_after hidden_units highway language layers learning_rate max_characters max_halvings min_affix_count
        min_gain min_word_count missing_vectors monitor optimizer patience prefix_lengths pretrained_rate rare_share
        rate_decay recurrent_dropout scheme score_activation seed shape_size suffix_lengths unit unknown_rate
        warmup_steps window word_size""",
    ),
]


def resolve(name):
    first = name.split(".")[0]
    return pkgutil.resolve_name(f"casetag:{name}" if first in casetag.__all__ else f"casetag.{name}")


@pytest.mark.parametrize("name", CALLS)
def test_a_call_takes_its_arguments(name):
    signature = inspect.signature(resolve(name))
    placed, _, named = (part.split() for part in CALLS[name].partition("*"))
    assert list(signature.parameters)[: len(placed)] == [argument.rstrip("=") for argument in placed]
    signature.bind(*placed, **dict.fromkeys(argument.rstrip("=") for argument in named))
    signature.bind(*(argument for argument in placed if not argument.endswith("=")))


@pytest.mark.parametrize("name", NAMES.split())
def test_a_name_is_there(name):
    assert resolve(name) is not None


@pytest.mark.parametrize("name", ERRORS.split())
def test_an_error_is_a_casetag_error(name):
    assert issubclass(getattr(errors, name), casetag.CasetagError)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_takes_its_options(name):
    command = typer.main.get_command(build_app()).commands[name]
    flags = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
    assert set(COMMANDS[name].split()) - flags == set()


@pytest.mark.parametrize(("known", "names"), CHOICES, ids=lambda value: value[:12] if isinstance(value, str) else "")
def test_a_choice_is_still_offered(known, names):
    assert set(names.split()) - set(known) == set()


def test_the_server_has_its_routes():
    paths = {route.path for route in create_app(casetag.Tagger(preset="id-rules"), "rules").routes}
    assert {"/", "/health", "/tag", "/restore", "/v1/models/{model}", "/v1/models/{model}/metadata"} <= paths
