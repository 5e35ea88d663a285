"""Label token lists with `en_core_web_lg`'s entities: JSON lines in and out. It runs in spaCy's own environment."""

import json
import sys

import spacy
from spacy.tokens import Doc

nlp = spacy.load("en_core_web_lg", enable=["ner"])
for doc in nlp.pipe((Doc(nlp.vocab, words=json.loads(line)) for line in sys.stdin), batch_size=128):
    print(json.dumps([[entity.label_, entity.start, entity.end] for entity in doc.ents]))
