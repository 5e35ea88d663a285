"""`casetag train --folds`: cross-validation that goes on after a kill."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from casetag.api.tagger import Tagger
from casetag.api.validation import cross_validate
from casetag.cli.reports import print_cross_validation
from casetag.corpora.spool import fingerprint
from casetag.files import cache_folder
from casetag.text.sentence import Sentence


def finished_folds_file(tagger: Tagger, sentences: Sequence[Sentence]) -> Path:
    """Where the scores of this run's finished folds are kept until it ends."""
    run = json.dumps([tagger.settings.to_json(), fingerprint(sentences)])
    folder = cache_folder("folds")
    folder.mkdir(parents=True, exist_ok=True)
    return folder / hashlib.sha256(run.encode()).hexdigest()[:16]


def report_folds(tagger: Tagger, sentences: Sequence[Sentence], *, as_json: bool, **options: Any) -> None:
    """Cross-validate and print the result. `options` are those of `cross_validate`."""
    result = cross_validate(tagger, sentences, **options)
    if as_json:
        print(json.dumps({"mean": result.mean, "std": result.std, "folds": result.folds}, indent=1))
    else:
        print_cross_validation(result, tagger.task)
