"""Small files in each format, and an editor that needs no model."""

import json
import re

from casetag.text.edits import Edit
from casetag.transcripts.reading import read
from casetag.transcripts.source import Source


def opened(content, *, name=None, field=None, fields=(), format=None):
    """The transcript, with all its parts read."""
    transcript = read(Source.of_text(content, name, fields=[field] if field else fields), format)
    transcript.parts = list(transcript.parts)
    assert "".join(part.source for part in transcript.parts) == content
    return transcript


def passages(content, **options):
    return [passage for part in opened(content, **options).parts for passage in part.passages]


def speech(passage):
    """A passage's text, with stamps and labels blank."""
    text = [" "] * len(passage.text)
    for start, end, *_ in passage.segments or [(0, len(text))]:
        text[start:end] = passage.text[start:end]
    return "".join(text)


def texts(content, **options):
    return [" ".join(speech(passage).split()) for passage in passages(content, **options) if passage.text.strip()]


def place(content, words, **options):
    for passage in passages(content, **options):
        if found := re.search(r"\s+".join(words.split()), speech(passage)):
            return tuple(passage.place(*found.span()))
    raise AssertionError(f"no passage has {words!r}")


def edited(content, edit, **options):
    return "".join(part.patch([edit(one) for one in part.passages]) for part in opened(content, **options).parts)


def shout(passage):
    return [Edit(*word.span(), word[0].upper()) for word in re.finditer(r"\S+", speech(passage))]


def restore(passage):
    """Capitals on a few names and the first word, a comma after `sarah`, and a full stop at the end."""
    text, edits = speech(passage).rstrip(), []
    for word in re.finditer(r"\w+", text):
        is_name = word[0] in ("sarah", "oslo", "new", "york", "émile") or not text[: word.start()].strip()
        is_comma = word[0] == "sarah" and text[word.end() : word.end() + 1].isspace()
        mark = "." if word.end() == len(text) else "," * is_comma
        edits += [Edit(*word.span(), word[0].title() if is_name else word[0], mark)] if is_name or mark else []
    return edits


def polish(passage):
    """No `um`, and digits for two amounts."""
    new = {"um": "", "twelve percent": "12%", "two point five billion": "2.5 billion", "four thousand": "4,000"}
    found = re.finditer(r"\bum\b,?|" + "|".join(words.replace(" ", r"\s+") for words in [*new][1:]), speech(passage))
    return [Edit(*words.span(), new[" ".join(words[0].rstrip(",").split())]) for words in found]


def timed(words, key="word", start=0.0, space="", **more):
    return [
        {key: space + word, "start": start + at / 2, "end": start + at / 2 + 0.5, **more}
        for at, word in enumerate(words.split())
    ]


SRT = """\
1
00:00:01,000 --> 00:00:02,500
{\\an8}<i>we met
sarah</i> in new

2
00:00:02,500 --> 00:00:04,000 X1:40 X2:600
<font color="red">york</font> [door slams]

7
00:00:05,000 --> 00:00:06,000
- did you
- we did
"""

VTT = """\
WEBVTT - a talk
Kind: captions

STYLE
::cue(b) { color: peachpuff; }

REGION
id:left

NOTE we met sarah
in this note

intro
00:01.000 --> 00:02.500 align:start line:0
<v.loud maria>we met <00:01.500><b>sarah</b> <00:02.000>in new

00:02.500 --> 00:04.000
<v maria>york for fish &amp; chips</v>

NOTE
between cues

01:00:04.000 --> 01:00:05.000
<v tom lee>&eacute;mile did
"""

YOUTUBE = """\
WEBVTT
Kind: captions
Language: en

00:00:00.160 --> 00:00:02.310 align:start position:0%
\x20
we<00:00:00.480><c> met</c><00:00:00.800><c> sarah</c>

00:00:02.310 --> 00:00:02.320 align:start position:0%
we met sarah
\x20

00:00:02.320 --> 00:00:04.950 align:start position:0%
we met sarah
in<00:00:02.640><c> oslo</c>

00:00:04.950 --> 00:00:04.960 align:start position:0%
in oslo
\x20
"""

CTM = """\
;; we met sarah
call A 0.00 0.50 we 1.00
call A 0.50 0.50 met 0.93
call A 1.00 0.50 sarah 1.00
call A 1.50 0.10 <unk> 0.20
call A 1.60 0.40 in 1.00
call A 2.00 0.50 oslo(2) 1.00

call\tB\t2.50\t0.50\tyes
other B 3.00 0.50 no
"""

TURNS = """\
[00:00:01] Maria: we met sarah
in new
[00:00:03] Maria: york
[00:00:04] Speaker 2: did you
"""

CSV = 'id,text,label\n1,met sarah today,pos\n2,"she said ""oslo""\nand left",neg\n3,,pos\n4,NA,neg\n'

_SEGMENTS = [("we met sarah", 0.0), ("in oslo with émile", 1.5)]
WHISPER = {
    "text": " we met sarah in oslo with émile",
    "segments": [
        {"id": at, "start": start, "end": start + len(words.split()) / 2, "text": f" {words}", "tokens": [50364, 321]}
        | {"words": timed(words, start=start, space=" ", probability=0.9)}
        for at, (words, start) in enumerate(_SEGMENTS)
    ],
    "language": "en",
}
VOSK = [{"result": timed(words, start=start, conf=1.0), "text": words} for words, start in _SEGMENTS]


def amazon_item(word, start=None, **more):
    times = {} if start is None else {"start_time": str(start), "end_time": str(start + 0.5)}
    kind = "punctuation" if start is None else "pronunciation"
    return {"type": kind, "alternatives": [{"confidence": "0.99", "content": word}], **times, **more}


_ITEMS = [
    *(amazon_item(word, at / 2, speaker_label="spk_0") for at, word in enumerate(["we", "met", "sarah", "today"])),
    amazon_item(".", speaker_label="spk_0"),
    *(amazon_item(word, 2 + at / 2, speaker_label="spk_1") for at, word in enumerate(["in", "oslo"])),
]
AMAZON = {
    "jobName": "we met sarah",
    "results": {
        "transcripts": [{"transcript": "we met sarah today. in oslo"}],
        "items": _ITEMS,
        "audio_segments": [
            {"transcript": "we met sarah today.", "start_time": "0.0", "end_time": "2.0", "speaker_label": "spk_0"}
            | {"items": [0, 1, 2, 3, 4]},
            {"transcript": "in oslo", "start_time": "2.0", "end_time": "3.0", "speaker_label": "spk_1"}
            | {"items": [5, 6]},
        ],
    },
    "status": "COMPLETED",
}

ASS = """\
[Script Info]
Title: we met sarah

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:03.00,main,Ann,0,0,0,,{\\i1}we met\\Nsarah{\\i0} in
Dialogue: 0,0:00:02.00,0:00:04.00,sign,,0,0,0,,{\\p1}m 0 0 l 9 9{\\p0}no entry
Comment: 0,0:00:03.00,0:00:05.00,main,Ann,0,0,0,,check sarah
Dialogue: 0,0:00:03.00,0:00:05.00,italic,Ann,0,0,0,,oslo,\\hthen left
"""

TTML = """\
<?xml version="1.0" encoding="utf-8"?>
<!-- <p>sarah</p> -->
<tt:tt xmlns:tt="http://www.w3.org/ns/ttml" xmlns:ttm="m" xmlns:ttp="p" xml:lang="en-GB" ttp:frameRate="25">
<tt:body><tt:div begin="1m">
<tt:p begin="00:00:01:05" dur="2s" ttm:agent="ann">we
  <tt:span begin="0.5s" end="1s">met</tt:span> sarah<tt:br/>in</tt:p>
<tt:p begin="100f" end="5500ms" ttm:agent="ann"><tt:metadata>sarah</tt:metadata>oslo for fish &amp; chips</tt:p>
</tt:div></tt:body></tt:tt>
"""

STM = """\
;; we met sarah
rec1 1 ann 0.00 3.00 <o,f0,male> we met { um / uh / @ } sarah (%hesitation) in
rec1 2 bob 1.00 1.50 yeah
rec1 1 ann 3.00 5.00 oslo
rec1 1 gap 5.00 9.00 IGNORE_TIME_SEGMENT_IN_SCORING
rec2 1 ann 9.00 9.50 no
"""

#: By file name: the content, its format, and the field that it needs.
FILES = {
    "a.srt": (SRT, "srt", None),
    "a.vtt": (VTT, "vtt", None),
    "youtube.vtt": (YOUTUBE, "vtt", None),
    "a.ass": (ASS, "ass", None),
    "a.ttml": (TTML, "ttml", None),
    "a.stm": (STM, "stm", None),
    "a.ctm": (CTM, "ctm", None),
    "a.txt": (TURNS, "turns", None),
    "whisper.json": (json.dumps(WHISPER), "json", None),
    "vosk.json": ("".join(json.dumps(one, indent=2, separators=(",", " : ")) + "\n" for one in VOSK), "json", None),
    "amazon.json": (json.dumps(AMAZON, indent=4), "json", None),
    "a.csv": (CSV, "csv", "text"),
    "a.tsv": ("id\ttext\n1\tmet sarah today\n", "csv", "text"),
    "a.jsonl": ('{"id":1,"body":"met sarah today"}\n\n{"id":2,"body":null}\n', "json", "body"),
    "rows.json": ('[\n {"id": 1, "body": "met sarah\\ttoday\\/now"}\n]', "json", "body"),
}
