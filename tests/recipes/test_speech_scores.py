from casetag.corpora import speech
from casetag.corpora.speech import Word
from casetag.text.marks import mark_label
from recipes.speech_scores import UNKNOWN, transcribed, utterances


def test_an_utterance_is_two_short_sentences_and_its_last_stop_is_not_scored(monkeypatch):
    said = "Hi, Ada. Did you? Yes. " + "very " * 30 + "long. Bye"
    words = [Word(word.strip(".,?"), mark_label(word[-1])) for word in said.split()]
    monkeypatch.setattr(speech, "recordings", lambda *_: [words])
    (recording,) = transcribed("rev16", "dev")
    assert [(" ".join(one.tokens), one.gold.tolist()) for one in utterances(recording)] == [
        ("hi ada did you", [1, 2, 0, UNKNOWN]),
        ("did you yes", [0, 3, UNKNOWN]),
    ]
