"""The JSON of each speech recogniser, as data. One more takes a few lines here.

A path is keys with dots between them. It passes through every item of a list, but only through the first of some
alternatives. Times, speakers and channels are found by their keys' names, on the way.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from casetag.text.marks import ENDS
from casetag.transcripts.fields import where

Json = dict[str, Any]

#: Lists of which only the first item was chosen.
ALTERNATIVES = frozenset(("alternatives", "nBest", "NBest"))


class Layer(NamedTuple):
    """The strings at one path, which hold all the speech once: as a whole, in segments, or word by word.

    Attributes:
        is_bare: Whether its maker writes it with no marks or capitals.
        mark_item: Makes the item of a mark from that of the word before it, where a mark is an item of its own.
        echoes: Whether its items have no text, and stand for the words that start at the same times.
        parallel: For a list of strings, the lists beside it that have a number for each. The first two have
            their starts and their lengths.
    """

    path: str
    is_bare: bool = False
    mark_item: Callable[[Json, str], Json] | None = None
    echoes: bool = False
    parallel: tuple[str, ...] = ()


class Recogniser(NamedTuple):
    """A layout of JSON.

    Attributes:
        keys: The paths that it must have. It may have any others, and any list may be empty.
        layers: Where its speech may be. Of those that are alike, the first is read and the others follow.
        language: Where it may name its language.
        is_segment: Whether a value is one stretch of a recording, which the next goes on with.
        unit: How many of its bare numbers make a second, if that need not be guessed.
        no_speaker: The label of a word whose speaker is not known.
        id_lists: The path of lists that refer to words by an `id`, which counts from 0.
        word_count: The key of a count of the words in its object, and the end of the path to those words.
        revises: The key that a result shares with the next one, if that takes its place.
    """

    name: str
    keys: tuple[str, ...]
    layers: tuple[Layer, ...]
    language: tuple[str, ...] = ("language",)
    is_segment: bool = False
    unit: int | None = None
    no_speaker: str | None = None
    id_lists: str | None = None
    word_count: tuple[str, str] | None = None
    revises: str | None = None


def _layers(*paths: str, **options: Any) -> tuple[Layer, ...]:
    return tuple(Layer(path, **options) for path in paths)


def _like(word: Json, own: Json, *shared: str) -> Json:
    """An item with its `own` values and the `shared` ones of a word's item, in the order of that item's keys."""
    return {key: own.get(key, value) for key, value in word.items() if key in own or key in shared} | own


def _amazon_mark(word: Json, mark: str) -> Json:
    alternative = _like(word["alternatives"][0], {"confidence": "0.0", "content": mark})
    return _like(word, {"type": "punctuation", "alternatives": [alternative]}, "id", "speaker_label", "channel_label")


def _speechmatics_mark(word: Json, mark: str) -> Json:
    alternative = _like(word["alternatives"][0], {"confidence": 1.0, "content": mark}, "language", "speaker")
    own = {"alternatives": [alternative], "attaches_to": "previous", "is_eos": mark[-1] in ENDS, "type": "punctuation"}
    return _like(word, own | {"start_time": word.get("end_time")}, "end_time", "channel")


def _rev_mark(word: Json, mark: str) -> Json:
    return _like(word, {"type": "punct", "value": mark})


def _under(parents: tuple[str, ...], *keys: str) -> list[str]:
    return [f"{parent}.{key}" for parent in parents for key in keys]


_DEEPGRAM_WORDS = ("results.channels.alternatives.words", "results.utterances.words")
_DEEPGRAM_PARAGRAPHS = ("results.channels.alternatives.paragraphs", "results.paragraphs")
_AZURE_PHRASES = ("recognizedPhrases.nBest", "combinedRecognizedPhrases")

RECOGNISERS = (
    Recogniser(
        "Amazon Transcribe",
        ("results.transcripts.transcript",),
        _layers(
            *_under(("results", "results.channel_labels.channels"), "items.alternatives.content"),
            mark_item=_amazon_mark,
        )
        + _layers("results.audio_segments.transcript", "results.transcripts.transcript")
        + _layers("results.speaker_labels.segments.items.start_time", echoes=True),
        language=("results.language_code",),
        id_lists="results.audio_segments.items",
    ),
    Recogniser(
        "Deepgram",
        ("results.channels.alternatives.transcript",),
        _layers(*_under(_DEEPGRAM_WORDS, "punctuated_word"))
        + _layers(*_under(_DEEPGRAM_WORDS, "word"), is_bare=True)
        + _layers(
            "results.utterances.transcript", *_under(_DEEPGRAM_PARAGRAPHS, "paragraphs.sentences.text", "transcript")
        )
        + _layers("results.channels.alternatives.transcript"),
        language=("results.channels.detected_language",),
        word_count=("num_words", "sentences.text"),
    ),
    Recogniser(
        "Speechmatics",
        ("results.alternatives.content",),
        _layers("results.alternatives.content", mark_item=_speechmatics_mark),
        language=("results.alternatives.language", "metadata.transcription_config.language"),
        no_speaker="UU",
    ),
    *(
        Recogniser(
            "Google Speech-to-Text",
            (f"{results}.alternatives.{key}",),
            _layers(f"{results}.alternatives.words.word", f"{results}.alternatives.transcript"),
            language=(f"{results}.languageCode", f"{results}.language_code"),
        )
        for results in ("results", "response.results")
        for key in ("transcript", "words.word")
    ),
    Recogniser(
        "Azure's batch transcription",
        ("recognizedPhrases",),
        _layers("recognizedPhrases.nBest.displayWords.displayText", *_under(_AZURE_PHRASES, "display"))
        + _layers(
            "recognizedPhrases.nBest.words.word", *_under(_AZURE_PHRASES, "lexical", "itn", "maskedITN"), is_bare=True
        ),
        language=("recognizedPhrases.locale",),
    ),
    Recogniser(
        "Azure's fast transcription",
        ("combinedPhrases", "phrases.text"),
        _layers("phrases.words.text", "phrases.text", "combinedPhrases.text"),
        language=("phrases.locale",),
    ),
    Recogniser(
        "Azure's Speech SDK",
        ("RecognitionStatus",),
        _layers("DisplayText", "NBest.Display")
        + _layers("NBest.Words.Word", *_under(("NBest",), "Lexical", "ITN", "MaskedITN"), is_bare=True),
        language=("PrimaryLanguage.Language",),
        is_segment=True,
        unit=10_000_000,
    ),
    Recogniser("Rev AI", ("monologues.elements.value",), _layers("monologues.elements.value", mark_item=_rev_mark)),
    Recogniser("Rev's older layout", ("monologues.terms.text",), _layers("monologues.terms.text")),
    *(
        Recogniser(
            "sherpa-onnx",
            keys,
            _layers(
                "tokens", parallel=("timestamps", "durations", "ys_probs", "ys_log_probs", "lm_probs", "context_scores")
            )
            + _layers("text"),
            language=("lang",),
            is_segment="segment" in keys,
            unit=1,
            revises="segment",
        )
        for keys in (("text", "segment"), ("text", "tokens", "timestamps"))
    ),
    Recogniser(
        "whisper.cpp",
        ("transcription.text",),
        _layers("transcription.tokens.text", "transcription.text"),
        language=("result.language",),
    ),
    Recogniser(
        "Whisper, WhisperX and OpenAI's API",
        ("segments.text", "segments.start"),
        _layers(
            "segments.words.word", "segments.words.text", "word_segments.word", "words.word", "segments.text", "text"
        ),
    ),
    Recogniser(
        "Whisper in Hugging Face's pipeline", ("chunks.text", "chunks.timestamp"), _layers("chunks.text", "text")
    ),
    Recogniser("Vosk", ("result.word", "text"), _layers("result.word", "text"), is_segment=True),
    Recogniser(
        "Vosk with alternatives",
        ("alternatives.text",),
        _layers("alternatives.result.word", "alternatives.text"),
        is_segment=True,
    ),
    Recogniser("Vosk's partial result", ("partial",), (), is_segment=True),
)
#: One timed segment or word, as a list or JSON Lines may have them.
SEGMENT = Recogniser(
    "a segment", (), _layers("words.word", "words.text", "text", "word", "transcript", "content"), is_segment=True
)
WORDS = Recogniser(
    "OpenAI's API with words, AssemblyAI and ElevenLabs",
    ("words.start",),
    _layers("words.word", "words.text", *_under(("utterances",), "words.text", "text"), "text", "transcript"),
    language=("language", "language_code"),
)
#: What Whisper's and Vosk's answers are without times. Any other row with a `text` needs its field to be named.
UNTIMED = Recogniser("text alone", ("text",), _layers("text"), is_segment=True)
_BESIDE_TEXT = frozenset(("language", "duration", "task", "usage", "logprobs", "spk", "spk_frames", "x_groq"))


def at_path(value: Any, path: str, size: int = 5) -> list[Any]:
    """The values at a path, through the first few items of each list. An empty list on the way stands for itself."""
    found = [value]
    for key in path.split("."):
        items = [item for one in found for item in (one[:size] or [one] if isinstance(one, list) else [one])]
        found = [
            item[key] if item else item for item in items if item == [] or (isinstance(item, dict) and key in item)
        ]
    return found


def _has(value: Json, recogniser: Recogniser) -> bool:
    return all(at_path(value, path) for path in recogniser.keys)


@lru_cache
def _candidates(keys: tuple[str, ...]) -> list[Recogniser]:
    return [one for one in RECOGNISERS if all(path.partition(".")[0] in keys for path in one.keys)]


def recogniser_of(value: Any) -> Recogniser | None:
    """Whose JSON a top-level value is."""
    if not isinstance(value, dict):
        return None
    if known := next((one for one in _candidates(tuple(value)) if _has(value, one)), None):
        return known
    has_speech = any(isinstance(value.get(layer.path), str) for layer in SEGMENT.layers)
    if has_speech and where(value)[2] is not None:
        return SEGMENT
    if _has(value, WORDS) and (value["words"] or value.get("text") == ""):
        return WORDS
    others = value.keys() - _BESIDE_TEXT - {"text"}
    is_answer = not others or (len(others) == 1 and len(value) > 2 and "id" not in others)
    return UNTIMED if is_answer and isinstance(value.get("text"), str) else None


def language_of(value: Mapping[str, Any], recogniser: Recogniser) -> str | None:
    """The language that a value names."""
    names = (name for path in recogniser.language for name in at_path(value, path) if isinstance(name, str))
    return next(names, "").strip("<|>") or None
