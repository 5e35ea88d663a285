"""A file that shows structure is read as that structure or refused. Chat and prose are never refused."""

import pytest

from casetag.errors import InputError
from tests.transcripts.support import edited, opened, place, restore

WHISPER = '{"text": " we met", "segments": [{"start": 0.0, "end": 1.0, "text": " we met"}]}\n'
STRUCTURED = [
    ("SCC", "Scenarist_SCC V1.0\n\n00:00:01:00\t9420 9420 c8e9\n"),
    ("SAMI", "<SAMI>\n<BODY>\n<SYNC Start=0><P>we met\n"),
    ("MicroDVD", "{0}{25}we met|sarah\n{26}{50}in oslo\n"),
    ("MPL2", "[0][25]we met\n"),
    ("timed in frames", "00:00:01:00 , 00:00:03:00 , we met\n"),
    ("timed in frames", "1 00:00:01:00 00:00:03:00\nwe met\n"),
    ("LRC", "[ar:ann]\n[00:12.00]we met\n"),
    ("LRC", "[00:12.00]we met\n[00:15.30]sarah\n"),
    ("TextGrid", 'File type = "ooTextFile"\nObject class = "TextGrid"\n'),
    ("RTTM", "SPEAKER rec 1 0.00 1.50 <NA> <NA> ann <NA> <NA>\n"),
    ("CHAT", "@UTF8\n@Begin\n*CHI:\twe met .\n"),
    ("trn", "we met (spk1_001)\nin oslo (spk1_002)\n"),
    ("timed words", "0.00 0.30 we\n0.30 0.60 met\n"),
    ("RTF", "{\\rtf1\\ansi we met}"),
    ("LaTeX", "% a paper\n\\documentclass{article}\n"),
    ("HTML", "<!DOCTYPE html>\n<p>we met</p>"),
    ("HTML", "<html lang='en'><body>we met</body></html>"),
    ("XML", '<?xml version="1.0"?>\n<transcript><text start="0">we met</text></transcript>'),
    ("XML", '<Trans>\n<Turn speaker="a">we met</Turn>\n</Trans>\n'),
    ("XML", '<Trans>\n<Turn speaker="a">\nwe met\nsarah\n<Sync time="1"/>\nin oslo\n</Turn>\n</Trans>\n'),
    ("XML", "<note><to>ann</to><body>we met</body></note>"),
    ("calendar", "BEGIN:VCALENDAR\nSUMMARY:we met\n"),
    ("diff", "diff --git a/x b/x\n"),
    ("tagged corpus", "Ada\tB-PER\nleft\tO\n"),
    ("JSON with", "// from whisper\n" + WHISPER),
    ("JSON with", "# from whisper\n" + WHISPER),
    ("JSON with", "/* from\nwhisper */\n" + WHISPER),
    ("JSON with", f"```json\n{WHISPER}```\n"),
    ("JSON with", f"Here is the transcript:\n\n```\n{WHISPER}```\n"),
    ("JSON with", f"Here is the transcript:\n\n```json\n{WHISPER}```\n\nLet me know what you think.\n"),
    ("JSON with", 'Detected language: English\n{\n  "text": "we met",\n  "language": "en"\n}\n'),
    ("Python's", "{'text': ' we met', 'language': 'en'}\n"),
    ("JSON list", '["we met", "in oslo"]\n'),
    ("JSON", '[\n  "we met",\n  "in oslo"\n]\n'),
    ("JSON", '{"id": 1, "body": "we met"}'),
    ("JSON", '[[0.0, 1.5, "we met"], [1.5, 2.0, "sarah"]]'),
    ("INI", "[server]\nhost = example\nport = 80\n"),
    ("INI", "# settings\nname=we met\ncolour=red\n"),
    ("YAML", "segments:\n  - start: 0\n    text: we met\n"),
    ("YAML", "- speaker: ann\n  text: we met\n- speaker: bob\n  text: in oslo\n"),
    ("YAML", "name: talk\nversion: 1.2\nenabled: true\n"),
    ("YAML", "---\ntitle: we met\nspeakers:\n  - ann\n  - bob\n"),
    ("YAML", "title: we met\nspeakers:\n  - ann\n  - bob\ntext: |\n  we met sarah\n"),
    ("source code", "#!/bin/sh\necho we met\n"),
    ("source code", "import os\n\ndef main():\n    print('we met')\n"),
    ("source code", '"""A module."""\nfrom a import b\nx = b(1)\n'),
    ("source code", "#include <stdio.h>\nint main() {\n  return 0;\n}\n"),
    ("source code", "function greet(name) {\n  return 'hi ' + name;\n}\n"),
    ("source code", "body {\n  color: red;\n}\n"),
    ("source code", "SELECT name FROM users\n  WHERE id = 1;\n"),
    ("a table", "id,reply\n1,yes\n2,\n3,ok\n"),
    ("a table", "Weekly calls\n\nid;text\n1;we met\n2;in oslo\n"),
    ("a table", "colour,size,shape\nred,big,round\nblue,small,flat\n"),
    ("a table", '0, 2000, "we met"\n2000, 4000, "in oslo"\n'),
    ("a table", "0.000000\t1.500000\twe met\n1.500000\t2.000000\tsarah\n"),
    ("a table", "Date,Adj. Close*\n19-Sep-03,29.76,29.97\n18-Sep-03,28.49,29.51\n"),
    ("source code", "/* A licence\nof many lines\nof prose */\nint x;\n"),
    ("a table", "a.wav|we met\nb.wav|in oslo\n"),
    ("a table", '"id","text"\n"1","we met"\n'),
    ("a table", ",text\n0,we met\n1,in oslo\n"),
]
PROSE = [
    "ann: hi\nbob: hello\n",
    "ann: 5\nbob: 17\ncat: 3\n",
    "ann: look\nbob: true\ncat: false\n",
    "ann: see https://example.com/a_b\nbob: thanks\n",
    "john_doe: hi there\njane_doe: hello\nbob_k: hey\n",
    'ann: "we met"\nbob: "in oslo"\ncat: "when"\n',
    "ann:\n  we met\nbob:\n  in oslo\n",
    "- ann: hi\n- bob: hello\n",
    "<ann> hi\n<bob> hello\n",
    "[10:02] <ann> hi\n[10:03] <bob> x = 1\n",
    "12/31/23, 10:02 - Ann: hi\n12/31/23, 10:03 - Bob: hello\n",
    "agenda:\n- budget\n- hiring\n",
    "---\ntitle: a talk\ndate: 2024-05-01\n---\n\nwe met sarah in oslo\nand then we left\n",
    "# notes\n\nwe met sarah\n\n```python\nprint('hi')\n```\n\nand then we left\nfor oslo\n",
    'it gave me\n{"error": "no"}\nwhat does that mean\n',
    "import taxes rose\nfrom oslo import duties fell\n",
    "let x = 5\nthen y is ten\n",
    "x = 5 is the answer\n",
    "[music]\nwe met\n[applause]\n",
    "[Intro]\nwe met\n[Chorus]\nin oslo\n",
    "<unk> we met <unk>\n<noise> in oslo\n",
    "<noise>\n<laugh>\n",
    "<s> we met </s>\n<s> in oslo </s>\n",
    "<p>we met</p>\n<p>in oslo</p>\n",
    "<script>\nvar x = 1;\nvar y = 2;\nf(x);\n</script>\nwe met\n",
    "we met\n<style>\np {\n color: red;\n margin: 0;\n}\n</style>\n",
    "<!-- a note\nof two lines -->\nwe met\n",
    "yes,i know\nno,you dont\n",
    "well,no,thanks\nso,yes,please\nok,sure,fine\n"[:28],
    "2,500- officers in 1991\n1,200 - officers in 2004\n",
    "9.3m were out of work\n2.3m lost a job\n",
    "# models\n\n## fields\n\n```python\nimport os\nx = f(1)\ny = g(2)\nprint(x.y)\n```\n",
    "1,000 people came\n2,000 left\n",
    "1. we met\n2. we left\n",
    "1.\twe met\n2.\twe left\n",
    "it rose from 1.5 2.5 times\n",
    "2020 was bad\n2021 was worse\n",
    "1st we met\n2nd we left\n",
    "q1 was good\nq2 was bad\n",
    "covid-19 is over\n",
    "2024-05-01 we met\n2024-05-02 we left\n",
    "i gave it an O\nwe got an O\n"[:15],
    '"we met," she said\n"in oslo," he said\n',
    "{name} is here\n",
    "{\nwe met\n",
    "[\nwe met\n",
    "42\n",
    "@ann hi\n#oslo is cold\n",
    "we met (twice);\nthen we left (again);\n",
]


@pytest.mark.parametrize(("kind", "content"), STRUCTURED)
def test_structure_that_is_not_read_is_refused_by_its_kind(kind, content):
    with pytest.raises(InputError, match=f"talk.txt.*this is .*{kind}"):
        opened(content, name="talk.txt")
    assert opened(content, format="text").format == "text"


@pytest.mark.parametrize("content", PROSE)
def test_chat_and_prose_are_never_refused(content):
    assert opened(content, name="talk.txt").format in ("text", "turns")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *[("a.srt", "SubRip"), ("A.VTT.gz", "WebVTT"), ("a.json", "JSON"), ("a.ttml", "TTML"), ("a.ctm", "CTM")],
        *[("a.yaml", "YAML"), ("a.html", "HTML"), ("a.py", "source code"), ("a.csv", "a table"), ("a.lrc", "LRC")],
    ],
)
def test_a_name_that_shows_structure_is_never_prose(name, kind):
    with pytest.raises(InputError, match=kind):
        opened("ann: we met\nbob: in oslo\n", name=name)
    assert opened("\n", name=name).parts[0].patch([[]] * (name != "a.csv")) == "\n"


def test_content_that_is_read_counts_for_more_than_the_name():
    assert opened("1\n00:00:01,000 --> 00:00:02,000\nwe met\n", name="a.sub").format == "srt"


def test_markdowns_front_matter_is_no_speech():
    head = "---\ntitle: a talk\ndate: 2024-05-01\nspeaker: sarah\ntags:\n  - oslo\n---\n"
    content = f"{head}ann: we met\nbob: no\n"
    assert edited(content, restore, name="a.md") == f"{head}ann: We met.\nbob: No.\n"
    assert place(content, "no") == (9, "bob", None, None)
