"""What it costs a command to take the same ten hours of speech in each format, and in a thousand short files.

The words are CoNLL-2000's training text, lowercased and with no marks, with made-up times and speakers. Each figure is
that of a whole command, start-up included. A run at full size writes results/files.json.

Usage: python benchmarks/files.py [--words 90000] [--repeats 1]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, cycle, groupby, islice
from operator import attrgetter
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from casetag.corpora.registry import load_corpus
from casetag.files import write_json
from casetag.provenance import environment

RESULTS = Path(__file__).parents[1] / "results" / "files.json"
#: Ten hours, at 150 words a minute.
WORDS = 90_000
FILES = 1_000
_CUE_WORDS, _TURN_CUES = 9, 10


class Word(NamedTuple):
    text: str
    start: float
    end: float


class Cue(NamedTuple):
    text: str
    start: float
    end: float
    speaker: int
    words: list[Word]


def make_cues(count: int) -> list[Cue]:
    """This many words, with two speakers who take turns."""
    tokens = (token.lower() for one in cycle(load_corpus("conll2000").train) for token in one.tokens if token.isalpha())
    words = [Word(text, round(0.4 * at, 2), round(0.4 * at + 0.35, 2)) for at, text in enumerate(islice(tokens, count))]
    runs = (words[at : at + _CUE_WORDS] for at in range(0, count, _CUE_WORDS))
    return [Cue(_text(run), run[0].start, run[-1].end, at // _TURN_CUES % 2, run) for at, run in enumerate(runs)]


def _text(pieces: Iterable[Word | Cue]) -> str:
    return " ".join(piece.text for piece in pieces)


def _turns(cues: list[Cue]) -> list[list[Cue]]:
    return [list(turn) for _, turn in groupby(cues, attrgetter("speaker"))]


def _words(cues: list[Cue]) -> Iterator[tuple[Word, int]]:
    return ((word, cue.speaker) for cue in cues for word in cue.words)


def _clock(seconds: float) -> str:
    return f"{seconds // 3600:02.0f}:{seconds % 3600 // 60:02.0f}:{seconds % 60:06.3f}"


def _srt(cues: list[Cue]) -> Iterator[str]:
    for number, cue in enumerate(cues, 1):
        yield f"{number}\n{_clock(cue.start)} --> {_clock(cue.end)}\n".replace(".", ",") + f"{cue.text}\n\n"


def _vtt(cues: list[Cue]) -> Iterator[str]:
    yield "WEBVTT\n\n"
    yield from (f"{_clock(cue.start)} --> {_clock(cue.end)}\n<v S{cue.speaker}>{cue.text}\n\n" for cue in cues)


def _ass(cues: list[Cue]) -> Iterator[str]:
    yield "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    yield "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
    for cue in cues:
        yield f"Dialogue: 0,{_clock(cue.start)[1:-1]},{_clock(cue.end)[1:-1]},main,S{cue.speaker},0,0,0,,{cue.text}\n"


def _ttml(cues: list[Cue]) -> Iterator[str]:
    yield '<tt xmlns="http://www.w3.org/ns/ttml"><body><div>\n'
    yield from (f'<p begin="{cue.start}s" end="{cue.end}s">{cue.text}</p>\n' for cue in cues)
    yield "</div></body></tt>\n"


def _whisper(cues: list[Cue]) -> Iterator[str]:
    def segment(number: int, cue: Cue) -> dict[str, Any]:
        words = [{"word": f" {one.text}", "start": one.start, "end": one.end, "probability": 0.9} for one in cue.words]
        place = {"id": number, "seek": 0, "start": cue.start, "end": cue.end}
        return place | {"text": f" {cue.text}", "tokens": list(range(50_364, 50_376)), "words": words}

    segments = [segment(*pair) for pair in enumerate(cues)]
    yield json.dumps({"text": f" {_text(cues)}", "segments": segments, "language": "en"}, indent=4)


def _vosk(cues: list[Cue]) -> Iterator[str]:
    for cue in cues:
        words = [{"conf": 1.0, "end": word.end, "start": word.start, "word": word.text} for word in cue.words]
        yield json.dumps({"result": words, "text": cue.text}, indent=2) + "\n"


def _amazon(cues: list[Cue]) -> Iterator[str]:
    def place(piece: Word | Cue, speaker: int) -> dict[str, Any]:
        return {"start_time": str(piece.start), "end_time": str(piece.end), "speaker_label": f"spk_{speaker}"}

    items = [
        {"id": at, "type": "pronunciation", "alternatives": [{"confidence": "0.99", "content": word.text}]}
        | place(word, speaker)
        for at, (word, speaker) in enumerate(_words(cues))
    ]
    labels = [place(cue, cue.speaker) | {"items": [place(word, cue.speaker) for word in cue.words]} for cue in cues]
    segments = [
        {"id": at, "transcript": cue.text, "items": [at * _CUE_WORDS + one for one in range(len(cue.words))]}
        | place(cue, cue.speaker)
        for at, cue in enumerate(cues)
    ]
    results = {"transcripts": [{"transcript": _text(cues)}], "speaker_labels": {"segments": labels, "speakers": 2}}
    yield json.dumps({"jobName": "talk", "results": results | {"items": items, "audio_segments": segments}})


def _deepgram(cues: list[Cue]) -> Iterator[str]:
    words = [
        {"word": text, "start": start, "end": end, "confidence": 0.9, "speaker": speaker, "punctuated_word": text}
        for (text, start, end), speaker in _words(cues)
    ]
    channel = {"alternatives": [{"transcript": _text(cues), "confidence": 0.9, "words": words}]}
    yield json.dumps({"metadata": {"channels": 1}, "results": {"channels": [channel]}})


def _google(cues: list[Cue]) -> Iterator[str]:
    def result(turn: list[Cue]) -> dict[str, Any]:
        words = [{"startTime": f"{one.start}s", "endTime": f"{one.end}s", "word": one.text} for one, _ in _words(turn)]
        return {"alternatives": [{"transcript": _text(turn), "words": words}], "languageCode": "en-us"}

    yield json.dumps({"results": list(map(result, _turns(cues)))}, indent=2)


def _rev(cues: list[Cue]) -> Iterator[str]:
    def elements(turn: list[Cue]) -> Iterator[dict[str, Any]]:
        for word, _ in _words(turn):
            yield {"type": "punct", "value": " "}
            yield {"type": "text", "value": word.text, "ts": word.start, "end_ts": word.end, "confidence": 1}

    monologues = [{"speaker": turn[0].speaker, "elements": list(elements(turn))[1:]} for turn in _turns(cues)]
    yield json.dumps({"monologues": monologues})


def _speechmatics(cues: list[Cue]) -> Iterator[str]:
    results = [
        {"alternatives": [{"confidence": 1.0, "content": word.text, "language": "en", "speaker": f"S{speaker + 1}"}]}
        | {"start_time": word.start, "end_time": word.end, "type": "word"}
        for word, speaker in _words(cues)
    ]
    yield json.dumps({"format": "2.9", "job": {"id": "x"}, "metadata": {"type": "transcription"}, "results": results})


PLAIN = "plain.txt"
#: Each file's name, and its text in pieces.
FORMATS: dict[str, Callable[[list[Cue]], Iterable[str]]] = {
    PLAIN: lambda cues: (_text(turn) + "\n" for turn in _turns(cues)),
    "talk.srt": _srt,
    "talk.vtt": _vtt,
    "talk.ass": _ass,
    "talk.ttml": _ttml,
    "talk.ctm": lambda cues: (f"talk A {word.start} 0.35 {word.text} 0.9\n" for word, _ in _words(cues)),
    "talk.stm": lambda cues: (f"talk 1 s{cue.speaker} {cue.start} {cue.end} {cue.text}\n" for cue in cues),
    "talk.csv": lambda cues: chain(["start,end,text\n"], (f"{cue.start},{cue.end},{cue.text}\n" for cue in cues)),
    "whisper.json": _whisper,
    "vosk.json": _vosk,
    "amazon.json": _amazon,
    "deepgram.json": _deepgram,
    "google.json": _google,
    "rev.json": _rev,
    "speechmatics.json": _speechmatics,
}


def write_inputs(folder: Path, words: int) -> None:
    """Write the speech in each format, and as many short subtitle files in the folder `calls`."""
    cues = make_cues(words)
    for name, pieces in FORMATS.items():
        (folder / name).write_text("".join(pieces(cues)), encoding="utf-8")
    (folder / "calls").mkdir()
    size = WORDS // FILES // _CUE_WORDS
    for at in range(0, len(cues), size):
        (folder / "calls" / f"{at:05}.srt").write_text("".join(_srt(cues[at : at + size])), encoding="utf-8")


def measure(arguments: list[str | Path], repeats: int) -> dict[str, float]:
    """A command's median CPU seconds and its peak memory."""
    usages = []
    for _ in range(repeats):
        with subprocess.Popen([sys.executable, "-m", "casetag", *arguments], stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"casetag {' '.join(map(str, arguments))} failed")
        usages.append(usage)
    peak = max(usage.ru_maxrss for usage in usages) >> (20 if sys.platform == "darwin" else 10)
    return {"cpu_seconds": round(median(one.ru_utime + one.ru_stime for one in usages), 2), "peak_megabytes": peak}


def compare(command: str, folder: Path, names: list[str], repeats: int) -> dict[str, dict[str, float]]:
    """A command's figures on each input, with its time as a multiple of that on the first."""
    rows: dict[str, dict[str, float]] = {}
    for name in names:
        arguments: list[str | Path] = [command, folder / name, *(["--field", "text"] if name.endswith(".csv") else [])]
        # Every ratio rests on the first input's time, so that is taken more often.
        row = rows[name] = measure(arguments, repeats if rows else max(repeats, 3))
        row["multiple"] = round(row["cpu_seconds"] / rows[names[0]]["cpu_seconds"], 2)
        print(f"{command:10} {name:18} {row}", flush=True)
    return rows


def main() -> None:
    """Print the figures, and record those of a full run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=WORDS)
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        # In another process, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, folder := Path(name), options.words).result()
        figures = {
            "punctuate": compare("punctuate", folder, list(FORMATS), options.repeats),
            "mentions": compare("mentions", folder, ["talk.srt", "calls"], options.repeats),
        }
    if options.words == WORDS:
        write_json(RESULTS, environment() | {"words": WORDS, "files": FILES, "repeats": options.repeats} | figures)


if __name__ == "__main__":
    main()
