"""The peers' side of accuracy.py and speech.py, for a Python that has spaCy, its models and the `truecase` package.

Reads [spaCy's size, a task, its input] on each line, and answers with a line of labels.
"""

import json
import sys
from importlib.metadata import version
from typing import Any

import spacy
import truecase
from spacy.language import Language
from spacy.tokens import Doc, Token

#: spaCy has OntoNotes' types. Against a corpus of names, the others, such as NORP and DATE, count as O.
TYPES = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def entity_tag(token: Token) -> str:
    return f"{token.ent_iob_}-{TYPES[token.ent_type_]}" if token.ent_type_ in TYPES else "O"


def answer(nlp: Language, task: str, given: Any) -> Any:
    """For `entities`, the spans of a raw text; for the other tasks, a label for each token of each sentence."""
    if task == "truecase":
        return [truecase.get_truecaser().get_true_case_from_tokens(tokens, "title") for tokens in given]
    with nlp.select_pipes(enable=["tok2vec", "tagger"] if task == "pos" else ["ner"]):
        if task == "entities":
            return [[TYPES.get(one.label_, one.label_), one.start_char, one.end_char] for one in nlp(given).ents]
        documents = nlp.pipe(Doc(nlp.vocab, words=tokens) for tokens in given)
        return [[token.tag_ if task == "pos" else entity_tag(token) for token in doc] for doc in documents]


def main() -> None:
    models = {size: spacy.load(f"en_core_web_{size}") for size in ("sm", "lg")}
    versions = {f"en_core_web_{size}": nlp.meta["version"] for size, nlp in models.items()}
    print(json.dumps({"spacy": version("spacy"), **versions, "truecase": version("truecase")}), flush=True)
    for size, task, given in map(json.loads, sys.stdin):
        print(json.dumps(answer(models[size], task, given)), flush=True)


if __name__ == "__main__":
    main()
