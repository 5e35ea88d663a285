"""Write cues as a new file: SubRip, WebVTT, or JSON as Whisper writes it."""

import html
import json
import re
from collections.abc import Callable, Iterator, Sequence

from casetag.transcripts.cues import Cue, Word

#: SubRip has no escapes of its own. Players take these for a tag, a style or a cue's times, and read the references.
_MEANS_SOMETHING_IN_SUBRIP = re.compile(r"<(?=/?[a-zA-Z])|(?<=--)>|\{(?=\\)")


def _timestamp(seconds: float, separator: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{separator}{milliseconds:03}"


def _times(cue: Cue, separator: str) -> str:
    return f"{_timestamp(cue.start, separator)} --> {_timestamp(cue.end, separator)}"


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _has_speakers(cues: Sequence[Cue]) -> bool:
    """A lone speaker is usually only the channel's name."""
    return len({cue.speaker for cue in cues}) > 1


def _subrip(cues: Sequence[Cue], language: str) -> Iterator[str]:
    for number, cue in enumerate(cues, 1):
        text = _MEANS_SOMETHING_IN_SUBRIP.sub(lambda sign: f"&#{ord(sign[0])};", "\n".join(map(_text, cue.lines)))
        yield f"{number}\n{_times(cue, ',')}\n{text}\n\n"


def _webvtt(cues: Sequence[Cue], language: str) -> Iterator[str]:
    yield "WEBVTT\n\n"
    has_speakers = _has_speakers(cues)
    for cue in cues:
        name = html.escape(" ".join((cue.speaker or "").split()), quote=False)
        text = html.escape("\n".join(map(_text, cue.lines)), quote=False)
        yield f"{_times(cue, '.')}\n{f'<v {name}>' if name and has_speakers else ''}{text}\n\n"


def _whisper(cues: Sequence[Cue], language: str) -> Iterator[str]:
    """Whisper puts a space before each word and each text. Its words keep their own times, inside their segment's."""
    segments, has_speakers = [], _has_speakers(cues)
    for number, cue in enumerate(cues):
        times = [[round(min(max(time, cue.start), cue.end), 3) for time in (one.start, one.end)] for one in cue.words]
        words = [
            {"word": f" {word.text}", "start": start, "end": end}
            for word, (start, end) in zip(cue.words, times, strict=True)
        ]
        segment = {"id": number, "start": round(cue.start, 3), "end": round(cue.end, 3), "text": f" {_text(cue.words)}"}
        segments.append(segment | ({"speaker": cue.speaker} if has_speakers and cue.speaker else {}) | {"words": words})
    text = "".join(f" {_text(cue.words)}" for cue in cues)
    yield json.dumps({"text": text, "segments": segments, "language": language}, ensure_ascii=False) + "\n"


#: Each takes cues that are in order, and the code of their language.
WRITERS: dict[str, Callable[[Sequence[Cue], str], Iterator[str]]] = {"srt": _subrip, "vtt": _webvtt, "json": _whisper}
