"""Small files in each format, and an editor that needs no model."""

import json
import re

from casetag.api.transcripts import parse_transcript
from casetag.transcripts.editing import Edit, write


def passages(content, **options):
    return [passage for part in parse_transcript(content, **options).parts for passage in part.passages]


def texts(content, **options):
    return [passage.text for passage in passages(content, **options)]


def place(content, words, **options):
    passage = next(passage for passage in passages(content, **options) if words in passage.text)
    return tuple(passage.place(passage.text.index(words), passage.text.index(words) + len(words)))


def edited(content, edit, **options):
    return "".join(write(part, map(edit, part.passages)) for part in parse_transcript(content, **options).parts)


def shout(passage):
    return Edit(passage, passage.text.upper())


def restore(passage):
    """Capitals on a few names and the first word, a comma after `sarah`, and a full stop at the end."""
    text = re.sub(r"\b(?:sarah|oslo|new|york|émile)\b|^\w", lambda word: word[0].title(), passage.text)
    marks = [(word.end(), ",") for word in re.finditer(r"Sarah(?= )", text)]
    return Edit(passage, text, marks + [(len(text), ".")] * text[-1].isalnum())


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

#: By file name: the content, its format, and the field that it needs.
FILES = {
    "a.srt": (SRT, "srt", None),
    "a.vtt": (VTT, "vtt", None),
    "youtube.vtt": (YOUTUBE, "vtt", None),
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
