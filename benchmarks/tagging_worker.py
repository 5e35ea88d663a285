"""One system's side of tagging.py. It imports only that system, so it runs in the peers' Python too.

Usage: python benchmarks/tagging_worker.py SYSTEM MODEL FILE, where FILE has a sentence on each line, as JSON.
It waits for a line of input before each batch, and prints a line after each.
"""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

BATCH_SENTENCES = 256

#: From sentences, as tokens or as raw text, to each one's tags and any other answers.
Run = Callable[[list[Any]], Iterable[Any]]


def casetag_tokens(model: str) -> Run:
    import casetag

    run: Run = casetag.load(model).predict
    return run


def casetag_text(model: str) -> Run:
    import casetag

    pipe = casetag.load(model).pipe
    return lambda texts: (([token.xpos for token in doc], doc.entities, doc.truecased) for doc in pipe(texts))


def casetag_marks(model: str) -> Run:
    import casetag

    punctuate = casetag.load(model).punctuate
    return lambda texts: [punctuate(" ".join(texts))] * len(texts)


def spacy_tokens(model: str) -> Run:
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(model, exclude=["parser", "senter", "attribute_ruler", "lemmatizer", "ner"])
    return lambda batch: ([token.tag_ for token in doc] for doc in nlp.pipe(Doc(nlp.vocab, words) for words in batch))


def spacy_text(model: str) -> Run:
    import spacy

    nlp = spacy.load(model, exclude=["parser", "senter", "attribute_ruler", "lemmatizer"])
    return lambda texts: (([token.tag_ for token in doc], doc.ents) for doc in nlp.pipe(texts))


def spacy_numpy_text(model: str) -> Run:
    """With NumPy's matrix products. spaCy's own, from BLIS, are slow on a processor that BLIS does not know."""
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))
    return spacy_text(model)


def nltk_tokens(model: str) -> Run:
    import pickle

    from nltk.tag.perceptron import PerceptronTagger

    # conda-forge's data has the model as a pickle, which NLTK no longer opens by itself.
    file = Path(sys.prefix, "lib", "nltk_data", "taggers", model, f"{model}.pickle")
    tagger = PerceptronTagger(load=False)
    tagger.model.weights, tagger.tagdict, tagger.classes = pickle.loads(file.read_bytes())
    tagger.model.classes = tagger.classes
    return lambda batch: map(tagger.tag, batch)


LOADERS = casetag_tokens, casetag_text, casetag_marks, spacy_tokens, spacy_text, spacy_numpy_text, nltk_tokens
SYSTEMS = {load.__name__: load for load in LOADERS}


def main(system: str, model: str, file: str) -> None:
    run = SYSTEMS[system](model)
    with Path(file).open(encoding="ascii") as lines:
        sentences = map(json.loads, lines)
        list(run([next(sentences)]))
        started = time.process_time()
        print("first answer", flush=True)
        busy = 0.0
        while batch := list(islice(sentences, BATCH_SENTENCES)):
            input()
            before = time.process_time()
            assert len(list(run(batch))) == len(batch)
            busy += time.process_time() - before
            print(flush=True)
    # Not `ru_maxrss`, which starts from the parent's.
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    version = sys.modules[system.partition("_")[0]].__version__
    print(json.dumps({"start_cpu": started, "tagging_cpu": busy, "peak_kib": int(peak), "version": version}))


if __name__ == "__main__":
    main(*sys.argv[1:])
