"""The peers' side of accuracy.py, for a Python that has spaCy, `en_core_web_lg` and the `truecase` package.

Reads {"task": ..., "sentences": [[token, ...], ...]} on each line, and answers with a line of labels.
"""

import json
import sys
from importlib.metadata import version

import spacy
import truecase
from spacy.tokens import Doc, Token

#: spaCy has OntoNotes' types. The others, such as NORP and DATE, count as O.
TYPES = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def entity_tag(token: Token) -> str:
    return f"{token.ent_iob_}-{TYPES[token.ent_type_]}" if token.ent_type_ in TYPES else "O"


def main() -> None:
    nlp, truecaser = spacy.load("en_core_web_lg"), truecase.get_truecaser()
    versions = {"spacy": version("spacy"), "en_core_web_lg": nlp.meta["version"], "truecase": version("truecase")}
    print(json.dumps(versions), flush=True)
    for job in map(json.loads, sys.stdin):
        if job["task"] == "truecase":
            answers = [truecaser.get_true_case_from_tokens(tokens, "title") for tokens in job["sentences"]]
        else:
            is_pos = job["task"] == "pos"
            with nlp.select_pipes(enable=["tok2vec", "tagger"] if is_pos else ["ner"]):
                documents = nlp.pipe(Doc(nlp.vocab, words=tokens) for tokens in job["sentences"])
                answers = [[token.tag_ if is_pos else entity_tag(token) for token in doc] for doc in documents]
        print(json.dumps(answers), flush=True)


if __name__ == "__main__":
    main()
