"""Model-labelled names: a cased BERT reads well-written text, which the shipped models then learn from in any case."""

from collections import Counter
from collections.abc import Collection, Sequence

from safetensors import safe_open

from casetag import Tagger
from casetag.features.bert import FineTunedBert
from casetag.features.featurizer import Featurizer
from casetag.files import read_json
from casetag.runtime.batching import Batch
from casetag.runtime.labels import Output
from casetag.runtime.model import Model, layer_name
from casetag.runtime.prediction import Prediction
from casetag.text import casing
from casetag.zoo.presets import preset_settings
from casetag.zoo.settings import Head

#: Twice as quick as `dslim/bert-base-NER`, by the same author.
TEACHER = "dslim/distilbert-NER"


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

    def names(self, batch: Batch) -> list[Prediction]:
        """Each sentence's IOB2 tags for PER, LOC, ORG and MISC, with their probabilities."""
        return self._tagger.predictions(batch, self._tagger.outputs(), confidence=True)[0]


def plain_words(inside: Counter[str]) -> set[str]:
    """The words that nearly always have no capital, from the counts of words that do not start a sentence."""
    return {word for word, count in inside.items() if count >= 5 * (1 + inside[casing.title(word)])}


def may_hold_names(tokens: Sequence[str], plain: Collection[str]) -> bool:
    """Whether careful prose has a capital that neither `I` nor its start explains. If not, it needs no teacher."""
    capitalised = [word for word in tokens if casing.has_capital(word) and word != "I"]
    first = next((word for word in tokens if word[:1].isalpha()), "")
    return bool(capitalised) and not (capitalised == [first] and casing.fold(first) in plain)
