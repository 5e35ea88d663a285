"""Subtitles' breaks, and what live text loses. Writes results/subtitles.json; docs/accuracy.md defines the scores."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Annotated, Any

import typer
from speech import as_ctm, bare, restored, with_marks, writing_scores

from casetag import Tagger, load, parse_transcript, restore_transcript
from casetag.corpora import speech
from casetag.corpora.speech import Word
from casetag.files import write_json
from casetag.provenance import environment

RESULTS = Path(__file__).parents[1] / "results" / "subtitles.json"
PAUSE = 0.2
#: An hour of speech, and the size of the call that feeding one word is compared with.
HOUR, SHORT_CALL = 9000, 40


def cue_breaks(tagger: Tagger, split: str) -> dict[str, float]:
    """Of the cues that end on a word that Kaldi heard right, the share at the reference's mark or before a pause."""
    good: list[bool] = []
    sizes: list[int] = []
    for said, heard in zip(speech.recordings("earnings21", split), speech.recognised("kaldi", split), strict=True):
        reference = {there: said[here] for here, there in speech.heard_right(said, heard)}
        call = restore_transcript(tagger, parse_transcript(as_ctm(heard), format="ctm"), punctuate=True)
        last = -1
        for cue in json.loads(call.to("json"))["segments"][:-1]:
            last += len(cue["words"])
            sizes.append(len(cue["text"].strip()))
            if last in reference:
                good.append(reference[last].mark != "O" or heard[last + 1].start - heard[last].end >= PAUSE - 1e-6)
    return {"good_breaks": round(100 * fmean(good), 2), "characters_to_a_cue": round(fmean(sizes), 1)}


def live_scores(tagger: Tagger, recordings: Sequence[Sequence[Word]]) -> dict[str, float]:
    """Each recording fed word by word, beside the whole of it at once."""
    found, unsettled = list[Word](), 0
    for words in recordings:
        live, pieces = tagger.live(), []
        for word in bare(words):
            update = live.feed(word)
            pieces.append(update.settled)
            unsettled = max(unsettled, len(update.tentative.split()))
        found += with_marks(words, "".join([*pieces, live.flush().settled]).split(" "))
    gold = [word for words in recordings for word in words]
    whole = writing_scores(gold, [word for words in recordings for word in restored(tagger, words)])["marks"]
    marks = writing_scores(gold, found)["marks"]
    return {"most_unsettled": unsettled, "marks": marks, "marks_whole": whole, "marks_lost": round(whole - marks, 2)}


def live_cost(tagger: Tagger, words: Sequence[str]) -> dict[str, float]:
    """CPU time to feed a word, over that of one short `punctuate`, in the first and the last tenth of an hour."""
    live, ratios = tagger.live(), []
    for start in range(0, min(HOUR, len(words) - SHORT_CALL), SHORT_CALL):
        before = time.process_time()
        for word in words[start : start + SHORT_CALL]:
            live.feed(word)
        between = time.process_time()
        tagger.punctuate(" ".join(words[start : start + SHORT_CALL]))
        ratios.append((between - before) / SHORT_CALL / (time.process_time() - between))
    tenth = len(ratios) // 10
    parts = {"whole_hour": ratios, "first_tenth": ratios[:tenth], "last_tenth": ratios[-tenth:]}
    return {name: round(median(part), 2) for name, part in parts.items()}


def main(split: Annotated[str, typer.Option(help="dev, to choose by; only test is recorded.")] = "test") -> None:
    """Measure with `en`, print and record."""
    tagger, podcasts = load("en"), list(speech.recordings("rev16", split))
    results: dict[str, Any] = {
        "cues, calls heard by kaldi": cue_breaks(tagger.with_entities("all"), split),
        "live, podcasts": live_scores(tagger, podcasts),
        "live, cost of a word": live_cost(tagger, [word for words in podcasts for word in bare(words)]),
    }
    print(json.dumps(results, indent=1))
    if split == "test":
        write_json(RESULTS, {"scores": results, **environment()})


if __name__ == "__main__":
    typer.run(main)
