from dataclasses import replace
from functools import partial

import pytest

from casetag import Tagger
from casetag.experiments import catalog, evidence, lab
from tests.experiments.support import use_small_corpora


@pytest.fixture(autouse=True)
def _quickly(monkeypatch, request):
    """A chart takes longer to draw than a table here, and a verdict's thousand resamplings as long."""
    monkeypatch.setattr(evidence, "compare", partial(evidence.compare, samples=50))
    if "charts" not in request.fixturenames:
        monkeypatch.setattr(catalog, "save_chart", lambda table, file: file.write_bytes(b"chart"))


@pytest.fixture
def charts():
    """Asks for real charts."""


@pytest.fixture
def small_corpora(monkeypatch):
    use_small_corpora(monkeypatch)


@pytest.fixture
def trainings(monkeypatch, small_corpora):
    """What each table asks to have trained. A look-up table stands in for each model, to spare the time."""
    asked = {}

    def stand_in(label, settings, corpus):
        asked[label] = settings, corpus.train
        tagger = Tagger(preset=replace(settings, method="memo-frequent")).fit(corpus.train, corpus.dev)
        epoch = {"seconds": 1.0, "cpu_seconds": 1.0, "val_score": 1.0, "val_weighted_f1": 1.0, "val_loss": 1.0}
        return Tagger.from_model(replace(tagger.model, history=(epoch,)))

    def trained(trainings, folder, jobs):
        return {label: stand_in(label, *training) for label, training in trainings.items()}

    monkeypatch.setattr(lab, "trained", trained)
    monkeypatch.setattr(lab.Lab, "truecase", lambda self, batch: [[word.title() for word in one] for one in batch])
    return asked
