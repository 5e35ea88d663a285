"""What a recogniser says while it is still listening: bare words, or Vosk's or sherpa-onnx's results as JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from casetag import limits
from casetag.errors import InputError, LimitError
from casetag.transcripts.reading import TEXT, read
from casetag.transcripts.source import Source

_NOT_LIVE = "this is no result of Vosk's or sherpa-onnx's, nor bare words; a whole transcript is read without --live"
_LINE_END = re.compile(r"\r\n?|\n")
#: sherpa-onnx's server ends with `Done!`.
_BETWEEN_RESULTS = re.compile(r"(?:\s+|Done!)*")


class Heard(NamedTuple):
    """Some whole words, with each one's start and end if the recogniser gives them.

    Attributes:
        is_final: If false, they are a guess, which the next `Heard` takes the place of.
        line_ends: How many line ends in a row follow bare words.
    """

    words: str
    times: list[tuple[float, float]] | None = None
    is_final: bool = True
    line_ends: int = 0


def read_heard(chunks: Iterable[str], name: str | None = None, *, is_text: bool = False) -> Iterator[Heard]:
    """What a stream holds, each as soon as it is whole, wherever the chunks are cut. A `{` opens a stream of JSON.

    Example:
        >>> list(read_heard(['{"partial": "so i"}', '{"text": "so i met"}']))
        [Heard(words='so i', times=None, is_final=False, line_ends=0), Heard(words='so i met', ...)]
    """
    chunks = iter(chunks)
    first = next((chunk.lstrip() for chunk in chunks if chunk.strip()), "")
    rest = chain([first], chunks)
    if is_text:
        return _words(rest, name)
    if first.startswith("{"):
        return _results(_values(rest, name), name)
    if read(Source.of_text(first[: first.rfind("\n") + 1], name)).format not in (TEXT, "turns"):
        raise InputError(_NOT_LIVE, name)
    return _words(_without_json(rest, name), name)


def _without_json(chunks: Iterable[str], name: str | None) -> Iterator[str]:
    for chunk in chunks:
        if "{" in chunk:
            raise InputError("this has JSON after bare words; drop those, or pass --input text if it is speech", name)
        yield chunk


def _words(chunks: Iterable[str], name: str | None) -> Iterator[Heard]:
    held, line_ends = "", 0
    for chunk in chunks:
        text = held + chunk
        # A word is whole once white space follows it, and a carriage return may be half of a line end.
        whole = len(text) - 1 if text.endswith("\r") else len(text) - len(_last_word(text))
        held = text[whole:]
        limits.check_token_lengths([len(held)], name)
        *lines, last = _LINE_END.split(text[:whole])
        for line in lines:
            line_ends = 1 if line.strip() else line_ends + 1
            yield Heard(line.strip(), line_ends=line_ends)
        if last.strip():
            line_ends = 0
            yield Heard(last.strip())
    if held.strip():
        yield Heard(held.strip())


def _last_word(text: str) -> str:
    return text.rsplit(maxsplit=1)[-1] if text[-1:].strip() else ""


def _values(chunks: Iterable[str], name: str | None) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line. Vosk writes one over several lines, with or without a line end after it."""
    held, line, decode = "", 1, json.JSONDecoder().raw_decode
    for chunk in chain(chunks, [None]):
        held, at = held + (chunk or ""), 0
        while (start := _BETWEEN_RESULTS.match(held, at).end()) < len(held):  # type: ignore[union-attr]
            line, at = line + held.count("\n", at, start), start
            try:
                value, at = decode(held, start)
            except json.JSONDecodeError as error:
                # No token of JSON spans a line end, so more input cannot mend a fault that has one after it.
                if chunk is None or held.find("\n", error.pos) >= 0:
                    raise InputError(
                        f"not valid JSON: {error.msg}", name, line + held.count("\n", start, error.pos)
                    ) from None
                break
            except (RecursionError, ValueError):
                raise InputError("this is no recogniser's result", name, line) from None
            yield line, value
            line += held.count("\n", start, at)
        held = held[at:]
        if len(held) > limits.TOKEN_CHARACTERS:
            raise LimitError(f"a live result may have at most {limits.TOKEN_CHARACTERS:,} characters", name, line)


def _results(values: Iterable[tuple[int, Any]], name: str | None) -> Iterator[Heard]:
    """sherpa-onnx need not say that a result is final: it is once another segment starts. So is the stream's last."""
    guess, segment, finished = "", None, None
    for line, result in values:
        try:
            heard = _result(result)
        except (AttributeError, IndexError, KeyError, TypeError, ValueError):
            raise InputError(_NOT_LIVE, name, line) from None
        if guess and result.get("segment") != segment:
            yield Heard(guess)
        segment, guess = result.get("segment"), ""
        if segment is None or (segment, heard.words) != finished:
            guess, finished = ("", (segment, heard.words)) if heard.is_final else (heard.words, finished)
            yield heard
    if guess:
        yield Heard(guess)


def _result(result: dict[str, Any]) -> Heard:
    if "segment" in result:
        return Heard(result["text"].strip(), is_final=result.get("is_final") is True)
    is_final = "partial" not in result
    best = result["alternatives"][0] if "alternatives" in result else result
    text, words = best["text" if is_final else "partial"].strip(), best.get("result" if is_final else "partial_result")
    times = [(float(word["start"]), float(word["end"])) for word in words or ()]
    return Heard(text, times if times and len(times) == len(text.split()) else None, is_final)
