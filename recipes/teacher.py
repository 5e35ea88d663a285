"""Model-labelled entities: a cased BERT labels free text, which the shipped models then learn from in any case."""

import json
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from safetensors import safe_open

from casetag import Tagger
from casetag.features.bert import FineTunedBert
from casetag.features.featurizer import Featurizer
from casetag.files import cache_folder, read_json
from casetag.runtime.labels import Output
from casetag.runtime.model import Model, layer_name
from casetag.text import casing, spans
from casetag.text.sentence import Sentence
from casetag.zoo.presets import preset_settings
from casetag.zoo.settings import Head

logger = logging.getLogger(__name__)

#: Twice as quick as `dslim/bert-base-NER`, by the same author.
TEACHER = "dslim/distilbert-NER"

_ROUND_SENTENCES = 2000


class Labelled(TypedDict):
    """A sentence with the teacher's IOB2 tags, and the probability that it gave each."""

    tokens: list[str]
    tags: list[str]
    confidence: list[float]
    source: str


class Teacher:
    """A Hugging Face token classifier as a casetag model, which runs in int8 several times as fast as in Keras."""

    def __init__(self, model: str = TEACHER) -> None:
        from casetag.network.contextual.bert import Bert, locate_bert
        from casetag.network.contextual.embeddings import FineTuned

        bert, folder, head = Bert.open(model), locate_bert(model), Head("ner", "ner", "softmax")
        with safe_open(folder / "model.safetensors", "np") as file:
            classifier = [file.get_tensor("classifier.weight").T.copy(), file.get_tensor("classifier.bias")]
        names = read_json(folder / "config.json")["id2label"]
        output = Output(head, tuple(names[str(at)] for at in range(len(names))), "iob2")
        settings = preset_settings("bert", "ner").change(heads=[head], casing="cased", scheme="iob2")
        featurizer = Featurizer(
            settings.features, {}, {}, {"bert": FineTunedBert(bert.settings(), FineTuned(bert).layer)}
        )
        weights = {"bert_encoder": bert.weights or [], layer_name(head, "scores"): classifier}
        self._tagger = Tagger.from_model(Model(settings, featurizer, (output,), weights, "int8"))

    def label(self, sentences: Sequence[tuple[str, Sentence]]) -> Iterator[Labelled]:
        """Label sentences, each given with its source."""
        batch = [sentence.tokens for _, sentence in sentences]
        (found,) = self._tagger.predictions(batch, self._tagger.outputs(), confidence=True)
        for (source, sentence), (tags, sureness) in zip(sentences, found, strict=True):
            confidence = [round(probability, 3) for probability in sureness or ()]
            yield Labelled(tokens=sentence.tokens, tags=tags, confidence=confidence, source=source)


def model_labelled(source: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Careful prose with PER, LOC, ORG and MISC in the column `ner`."""
    plain = plain_words(sentences)
    asked = [(source, sentence) for sentence in sentences if may_hold_names(sentence.tokens, plain)]
    file = cache_folder("zoo") / f"{TEACHER.replace('/', '--')}.jsonl"
    tags = {tuple(labelled["tokens"]): labelled["tags"] for labelled in label_once(asked, file)}
    return [
        Sentence(sentence.tokens, tags.get(tuple(sentence.tokens), [spans.OUTSIDE] * len(sentence)), column="ner")
        for sentence in sentences
    ]


def plain_words(sentences: Iterable[Sentence]) -> set[str]:
    """The words that, inside a sentence, nearly always have no capital."""
    counts = Counter(word for sentence in sentences for word in sentence.tokens[1:])
    return {word for word, count in counts.items() if count >= 5 * (1 + counts[casing.title(word)])}


def may_hold_names(tokens: Sequence[str], plain: Collection[str]) -> bool:
    """Whether careful prose has a capital that neither `I` nor its start explains. If not, it needs no teacher."""
    capitalised = [word for word in tokens if casing.has_capital(word) and word != "I"]
    first = next((word for word in tokens if word[:1].isalpha()), "")
    return bool(capitalised) and not (capitalised == [first] and casing.fold(first) in plain)


def label_once(sentences: Sequence[tuple[str, Sentence]], file: Path, *, model: str = TEACHER) -> list[Labelled]:
    """The sentences' labels. Those that are not in `file` are made and appended, so a killed run can go on."""
    known = {tuple(labelled["tokens"]): labelled for labelled in _read(file)}
    missing = [(source, sentence) for source, sentence in sentences if tuple(sentence.tokens) not in known]
    if missing:
        teacher = Teacher(model)
        file.parent.mkdir(parents=True, exist_ok=True)
        for start in range(0, len(missing), _ROUND_SENTENCES):
            logger.info("%s has %d sentences left to label", model, len(missing) - start)
            made = list(teacher.label(missing[start : start + _ROUND_SENTENCES]))
            known.update((tuple(labelled["tokens"]), labelled) for labelled in made)
            _append(file, made)
    return [known[tuple(sentence.tokens)] for _, sentence in sentences]


def _read(file: Path) -> Iterator[Labelled]:
    for line in file.read_bytes().splitlines() if file.exists() else []:
        try:
            yield json.loads(line)
        except ValueError:
            logger.info("%s has an unfinished line, whose sentence will be labelled again", file)


def _append(file: Path, made: list[Labelled]) -> None:
    with file.open("a+b") as output:
        output.seek(max(0, output.tell() - 1))
        # A killed run may have left its last line unfinished.
        start = "" if output.read(1) in (b"", b"\n") else "\n"
        output.write((start + "".join(f"{json.dumps(labelled)}\n" for labelled in made)).encode())
