"""For each format: how its maker writes some timed words, and a parser that shares nothing with casetag's readers.

A script is a list of segments, each a list of `(word, start, end)`. A parser gives a `Parsed`.
"""

import csv
import html
import io
import itertools
import json
import re
from itertools import count
from typing import NamedTuple
from xml.etree import ElementTree

import srt
import webvtt


class Parsed(NamedTuple):
    """Each layer is a list of `(text, start, end)`, with `None` for a time that the format has not."""

    words: tuple = ()
    segments: tuple = ()
    bare: tuple = ()
    rest: object = None


def said(words):
    return " ".join(word for word, _, _ in words)


def spans(script):
    return [(said(words), words[0][1], words[-1][2]) for words in script]


def flat(script):
    return [word for words in script for word in words]


def clock(time, point=".", decimals=3, hours=2):
    seconds = f"{time % 60:0{decimals + 3}.{decimals}f}".replace(".", point)
    return f"{int(time // 3600):0{hours}}:{int(time // 60 % 60):02}:{seconds}"


def unclock(text):
    return round(sum(float(part) * 60**at for at, part in enumerate(text.replace(",", ".").split(":")[::-1])), 3)


def ms(time):
    return round(1000 * time)


def styled(text, draw, opening, closing, line_end):
    """The words on one or two lines, of which a random run has a style."""
    words = text.split()
    first, last = sorted(draw.choices(range(len(words)), k=2))
    if draw.random() < 0.5:
        words[first] = opening + words[first]
        words[last] += closing
    return "".join(
        (line_end if at == last and draw.random() < 0.5 else " ") * bool(at) + word for at, word in enumerate(words)
    )


def untagged(text):
    assert text.count("<i>") == text.count("</i>")
    lines = re.sub(r"<[^>]*>", "", text).split("\n")
    assert all(line.strip() for line in lines)
    return html.unescape(" ".join(lines))


def dumped(value, draw):
    style = draw.choice([{}, {"indent": 4}, {"indent": "\t"}, {"separators": (",", ":")}])
    return json.dumps(value, ensure_ascii=draw.random() < 0.5, **style)


def timed(items, text, start="start", end="end"):
    return [(item[text], item[start], item[end]) for item in items]


def whole(text):
    return [(text, None, None)] if text.strip() else []


def with_marks(items):
    """From `(is_mark, text, start, end)`, the words with their marks attached."""
    words = []
    for is_mark, text, start, end in items:
        assert is_mark == (text in ",.?") == text.endswith((",", ".", "?"))
        if is_mark:
            words[-1] = (words[-1][0] + text, *words[-1][1:])
        else:
            words.append((text, start, end))
    return words


class SubRip:
    format = "srt"

    def write(script, draw):
        return "".join(
            f"{at}\n{clock(start, ',')} --> {clock(end, ',')} X1:40\n{styled(text, draw, '<i>', '</i>', chr(10))}\n\n"
            for at, (text, start, end) in enumerate(spans(script), 1)
        )

    def parse(content):
        cues = list(srt.parse(content))
        found = [(untagged(cue.content), cue.start.total_seconds(), cue.end.total_seconds()) for cue in cues]
        return Parsed(segments=[found], rest={cue.proprietary for cue in cues})


class Highlighted:
    """Whisper's `--highlight_words`."""

    format = "srt"

    def write(script, draw):
        cues = []
        for words in script:
            for at, (word, start, end) in enumerate(words):
                if at and words[at - 1][2] != start:
                    cues.append((words[at - 1][2], start, said(words)))
                cues.append((start, end, f"{said(words[:at])} <u>{word}</u> {said(words[at + 1 :])}".strip()))
        return "".join(
            f"{at}\n{clock(a, ',')} --> {clock(b, ',')}\n{text}\n\n" for at, (a, b, text) in enumerate(cues, 1)
        )

    def parse(content):
        cues = list(srt.parse(content))
        assert all(before.end <= after.start for before, after in itertools.pairwise(cues))
        found = [(re.search("<u>(.*)</u>", cue.content), cue) for cue in cues]
        assert all(word[1] in untagged(cue.content).split() for word, cue in found if word)
        return Parsed([[(word[1], cue.start.total_seconds(), cue.end.total_seconds()) for word, cue in found if word]])


class WebVtt:
    format = "vtt"

    def write(script, draw):
        cues = ((a, b, styled(html.escape(text), draw, "<i>", "</i>", "\n")) for text, a, b in spans(script))
        return "WEBVTT\n\nNOTE um twelve percent\n\n" + "".join(
            f"um {a}\n{clock(a)} --> {clock(b)} line:0\n<v Ann>{text}\n\n" for a, b, text in cues
        )

    def parse(content):
        cues = webvtt.from_string(content)
        found = [(untagged(cue.raw_text), unclock(cue.start), unclock(cue.end)) for cue in cues]
        return Parsed(segments=[found], rest=(content[:32], {(cue.voice, cue.identifier[:3]) for cue in cues}))


class Sbv:
    format = "sbv"

    def write(script, draw):
        return "".join(f"{clock(a, hours=1)},{clock(b, hours=1)}\n{text}\n\n" for text, a, b in spans(script))

    def parse(content):
        blocks = [block.split("\n") for block in content.split("\n\n") if block]
        return Parsed(segments=[[(text, *map(unclock, times.split(","))) for times, text in blocks]])


class Ass:
    format = "ass"
    HEAD = (
        "[Script Info]\nTitle: um sarah\n\n[Events]\nFormat: Layer, Start, End, Style, Name, Text\n"
        "Comment: 0,0:00:00.00,0:00:01.00,main,,um sarah\n"
    )

    def write(script, draw):
        tags = "{\\i1}", "{\\i0}", "\\N"
        return Ass.HEAD + "".join(
            f"Dialogue: 0,{clock(a, '.', 2, 1)},{clock(b, '.', 2, 1)},main,ann,{styled(text, draw, *tags)}\n"
            for text, a, b in spans(script)
        )

    def parse(content):
        head, *events = [event.rstrip("\n").split(",", 5) for event in content.split("Dialogue: ")]
        as_srt = {"{\\i1}": "<i>", "{\\i0}": "</i>", "\\N": "\n"}
        texts = [untagged(re.sub(r"\{.*?\}|\\N", lambda tag: as_srt[tag[0]], event[5])) for event in events]
        found = [(text, unclock(event[1]), unclock(event[2])) for text, event in zip(texts, events, strict=True)]
        return Parsed(segments=[found], rest=(head, {(event[0], *event[3:5]) for event in events}))


class Ttml:
    format = "ttml"

    def write(script, draw):
        time = draw.choice([clock, "{:.2f}s".format, lambda time: f"{ms(time)}ms", lambda time: f"{ms(time) * 10}t"])
        tags = '<span style="i">', "</span>", "<br/>"
        return (
            '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="p" ttp:tickRate="10000">\n'
            "<head><metadata>um sarah</metadata></head><body><div>\n"
            + "".join(
                f'  <p begin="{time(a)}" end="{time(b)}">{styled(html.escape(text), draw, *tags)}</p>\n'
                for text, a, b in spans(script)
            )
            + "</div></body></tt>\n"
        )

    def parse(content):
        def time(text):
            number, metric = re.fullmatch(r"([\d:.]+)(\w*)", text).groups()
            return round(unclock(number) / {"": 1, "s": 1, "ms": 1000, "t": 10000}[metric], 3)

        root = ElementTree.fromstring(content.replace("<br/>", "\n"))
        cues = root.findall(".//{*}p")
        found = [(untagged("".join(cue.itertext())), time(cue.get("begin")), time(cue.get("end"))) for cue in cues]
        return Parsed(segments=[found], rest=(root.attrib, root.find(".//{*}metadata").text))


class Srv3:
    format = "srv3"

    def write(script, draw):
        def event(words):
            start = ms(words[0][1])
            inner = (
                f'<s t="{ms(a) - start}">{" " * bool(at)}{html.escape(word)}</s>'
                for at, (word, a, _) in enumerate(words)
            )
            return f'<p t="{start}" d="{ms(words[-1][2]) - start}">{"".join(inner)}</p>\n'

        return f'<?xml version="1.0" ?><timedtext format="3"><body>\n{"".join(map(event, script))}</body></timedtext>'

    def parse(content):
        events = ElementTree.fromstring(content).findall(".//p")
        assert all(map(len, events))
        return Parsed([[(s.text, (int(p.get("t")) + int(s.get("t"))) / 1000, None) for p in events for s in p]])


class Json3:
    format = "json3"

    def write(script, draw):
        events = [{"tStartMs": 0, "id": 1}]
        for words in script:
            start = ms(words[0][1])
            segments = [
                {"utf8": " " * bool(at) + word, "tOffsetMs": ms(a) - start} for at, (word, a, _) in enumerate(words)
            ]
            events.append({"tStartMs": start, "dDurationMs": ms(words[-1][2]) - start, "segs": segments})
            events.append({"tStartMs": ms(words[-1][2]), "aAppend": 1, "segs": [{"utf8": "\n"}]})
        return dumped({"wireMagic": "pb3", "events": events}, draw)

    def parse(content):
        window, *events = json.loads(content)["events"]
        assert all(event["segs"] for event in events) and all("aAppend" in event for event in events[1::2])
        words = [(s["utf8"], (e["tStartMs"] + s["tOffsetMs"]) / 1000, None) for e in events[::2] for s in e["segs"]]
        return Parsed([words], rest=window)


class Ctm:
    format = "ctm"

    def write(script, draw):
        return ";; um\n" + "".join(f"rec A {a:.2f} {b - a:.2f} {word} 0.9\n" for word, a, b in flat(script))

    def parse(content):
        comment, *rows = map(str.split, content.splitlines())
        words = [(word, float(a), round(float(a) + float(length), 3)) for _, _, a, length, word, _ in rows]
        return Parsed([words], rest=(comment, {(row[0], row[1], row[5]) for row in rows}))


class Stm:
    format = "stm"

    def write(script, draw):
        return "".join(f"rec 1 ann {a:.2f} {b:.2f} <o,f0> {text}\n" for text, a, b in spans(script))

    def parse(content):
        rows = [line.split(" ", 6) for line in content.splitlines()]
        return Parsed(
            segments=[[(row[6], float(row[3]), float(row[4])) for row in rows]],
            rest={(*row[:3], row[5]) for row in rows},
        )


class Kaldi:
    format = "kaldi"

    def write(script, draw):
        return f"utt_001 {said(flat(script))}\n"

    def parse(content):
        name, text = content.split(" ", 1)
        return Parsed(segments=[whole(text)], rest=name)


class Turns:
    format = "turns"

    def write(script, draw):
        return "".join(f"[{clock(start)}] Ann: {text}\n" for text, start, _ in spans([flat(script)]))

    def parse(content):
        stamp, text = re.fullmatch(r"(\[.*?\] Ann: )(.*)\n", content).groups()
        return Parsed(segments=[whole(text)], rest=stamp)


class Table:
    format, field = "csv", "text"

    def write(script, draw):
        file = io.StringIO()
        writer = csv.writer(
            file, delimiter=draw.choice(",;\t"), quoting=draw.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        )
        writer.writerows(
            [("start", "end", "text", "note"), *((ms(a), ms(b), text, "um, ok") for text, a, b in spans(script))]
        )
        return file.getvalue()

    def parse(content):
        rows = list(
            csv.DictReader(io.StringIO(content, newline=""), delimiter=content.replace('"', "")[5], strict=True)
        )
        found = [(row["text"], int(row["start"]) / 1000, int(row["end"]) / 1000) for row in rows]
        return Parsed(segments=[found], rest={(row["note"], len(row)) for row in rows})


class Whisper:
    format = "json"

    def write(script, draw):
        segments = [
            {
                "start": a,
                "end": b,
                "text": f" {text}",
                "tokens": [1, 2],
                "words": [{"word": f" {word}", "start": c, "end": d} for word, c, d in words],
            }
            for words, (text, a, b) in zip(script, spans(script), strict=True)
        ]
        return dumped({"text": f" {said(flat(script))}", "segments": segments, "language": "en"}, draw)

    def parse(content):
        value = json.loads(content)
        for segment in value["segments"]:
            words = segment["words"]
            assert segment["text"] == "".join(word["word"] for word in words)
            assert segment["start"] <= words[0]["start"] and words[-1]["end"] <= segment["end"]
        words = timed((word for segment in value["segments"] for word in segment["words"]), "word")
        return Parsed([words], [timed(value["segments"], "text"), whole(value["text"])], rest=value["language"])


class WhisperCpp:
    format = "json"

    def write(script, draw):
        def item(text, a, b):
            times = {
                "timestamps": {"from": clock(a, ","), "to": clock(b, ",")},
                "offsets": {"from": ms(a), "to": ms(b)},
            }
            return times | {"text": text}

        def pieces(word, a, b):
            return (
                [item(f" {word[:3]}", a, a + 0.1), item(word[3:], a + 0.1, b)] if word[3:] else [item(f" {word}", a, b)]
            )

        segments = [
            item(f" {text}", a, b)
            | {"tokens": [item("[_BEG_]", a, a), *(one for word in words for one in pieces(*word))]}
            for words, (text, a, b) in zip(script, spans(script), strict=True)
        ]
        return dumped({"transcription": segments}, draw)

    def parse(content):
        def read(item):
            times = [item["offsets"][key] / 1000 for key in ("from", "to")]
            assert times == [unclock(item["timestamps"][key]) for key in ("from", "to")]
            return item["text"], *times

        segments, words = json.loads(content)["transcription"], []
        for text, a, b in (read(token) for segment in segments for token in segment["tokens"][1:]):
            words.append((text, a, b) if text[0] == " " else (words[-1][0] + text, words.pop()[1], b))
        return Parsed([words], [list(map(read, segments))])


class Vosk:
    format = "json"

    def write(script, draw):
        results = [
            {"result": [{"end": b, "start": a, "word": word} for word, a, b in words], "text": said(words)}
            for words in script
        ]
        return "".join(json.dumps(result, indent=2, separators=(",", " : ")) + "\n" for result in results)

    def parse(content):
        results = json.loads("[" + content.replace("}\n{", "},{") + "]")
        assert all(result["text"] == said(timed(result["result"], "word")) != "" for result in results)
        return Parsed([timed((word for result in results for word in result["result"]), "word")])


class OpenAi:
    """Its words have none of the marks of its text."""

    format = "json"

    def write(script, draw):
        words = [{"word": word, "start": a, "end": b} for word, a, b in flat(script)]
        return dumped({"text": f"« {said(flat(script))} »", "words": words}, draw)

    def parse(content):
        value = json.loads(content)
        return Parsed([timed(value["words"], "word")], [whole(value["text"].strip("«»"))])


class Amazon:
    format = "json"

    def write(script, draw):
        def times(a, b):
            return {"start_time": str(a), "end_time": str(b), "speaker_label": "spk_0"}

        numbers = count()
        items = [
            {"id": at, "type": "pronunciation", "alternatives": [{"confidence": "0.9", "content": word}]} | times(a, b)
            for at, (word, a, b) in enumerate(flat(script))
        ]
        segments = [
            {"transcript": text, "items": [next(numbers) for _ in text.split()]} | times(a, b)
            for text, a, b in spans(script)
        ]
        labels = [times(words[0][1], words[-1][2]) | {"items": [times(a, b) for _, a, b in words]} for words in script]
        results = {"transcripts": [{"transcript": said(flat(script))}], "speaker_labels": {"segments": labels}}
        return dumped({"jobName": "um", "results": results | {"items": items, "audio_segments": segments}}, draw)

    def parse(content):
        def times(item):
            return [float(item.get(key, "nan")) for key in ("start_time", "end_time")]

        def words(items):
            return with_marks(
                (one["type"] == "punctuation", one["alternatives"][0]["content"], *times(one)) for one in items
            )

        results = json.loads(content)["results"]
        items, segments = results["items"], results["audio_segments"]
        assert [item["id"] for item in items] == [at for one in segments for at in one["items"]] == [*range(len(items))]
        assert all(one["transcript"] == said(words(items[at] for at in one["items"])) for one in segments)
        labelled = [times(item) for one in results["speaker_labels"]["segments"] for item in one["items"]]
        assert labelled == [[a, b] for _, a, b in words(items)]
        layers = [
            [(one["transcript"], *times(one)) for one in segments],
            whole(results["transcripts"][0]["transcript"]),
        ]
        return Parsed([words(items)], layers, rest={item["speaker_label"] for item in items})


class Speechmatics:
    format = "json"

    def write(script, draw):
        results = [
            {"alternatives": [{"content": word, "speaker": "S1"}], "end_time": b, "start_time": a, "type": "word"}
            for word, a, b in flat(script)
        ]
        return dumped({"format": "2.9", "results": results}, draw)

    def parse(content):
        results = json.loads(content)["results"]
        items = [
            (one["type"] == "punctuation", one["alternatives"][0]["content"], one["start_time"], one["end_time"])
            for one in results
        ]
        for before, (is_mark, text, a, b), one in zip(items, items[1:], results[1:], strict=False):
            assert not is_mark or (a, b, one["is_eos"], one["attaches_to"]) == (before[3], a, text != ",", "previous")
        return Parsed([with_marks(items)], rest={one["alternatives"][0]["speaker"] for one in results})


class Rev:
    format = "json"

    def write(script, draw):
        def elements(words):
            pairs = [
                ({"type": "punct", "value": " "}, {"type": "text", "value": word, "ts": a, "end_ts": b})
                for word, a, b in words
            ]
            return [element for pair in pairs for element in pair][1:]

        return dumped({"monologues": [{"speaker": 0, "elements": elements(words)} for words in script]}, draw)

    def parse(content):
        words = []
        for elements in (one["elements"] for one in json.loads(content)["monologues"]):
            items = [(one["type"] == "punct", one["value"], one.get("ts"), one.get("end_ts")) for one in elements]
            own = with_marks(item for item in items if item[1] != " ")
            assert "".join(item[1] for item in items) == said(own) != ""
            words += own
        return Parsed([words])


class Deepgram:
    format = "json"

    def write(script, draw):
        def words(some):
            return [{"word": word, "start": a, "end": b, "punctuated_word": word} for word, a, b in some]

        sentences = [{"text": text, "start": a, "end": b} for text, a, b in spans(script)]
        paragraph = {"sentences": sentences, "num_words": len(flat(script)), "start": 0, "end": sentences[-1]["end"]}
        paragraphs = {"transcript": f"\nSpeaker 0: {said(flat(script))}", "paragraphs": [paragraph | {"speaker": 0}]}
        best = {"transcript": said(flat(script)), "words": words(flat(script)), "paragraphs": paragraphs}
        utterances = [
            {"start": a, "end": b, "channel": 0, "transcript": text, "words": words(some)}
            for some, (text, a, b) in zip(script, spans(script), strict=True)
        ]
        return dumped({"results": {"channels": [{"alternatives": [best]}], "utterances": utterances}}, draw)

    def parse(content):
        results = json.loads(content)["results"]
        best, utterances = results["channels"][0]["alternatives"][0], results["utterances"]
        lists = best["words"], [word for one in utterances for word in one["words"]]
        (paragraph,) = best["paragraphs"]["paragraphs"]
        assert paragraph["num_words"] == len(best["words"])
        wholes = best["transcript"], best["paragraphs"]["transcript"].removeprefix("\nSpeaker 0: ")
        segments = [timed(utterances, "transcript"), timed(paragraph["sentences"], "text"), *map(whole, wholes)]
        return Parsed([timed(one, "punctuated_word") for one in lists], segments, [timed(one, "word") for one in lists])


class Google:
    format = "json"

    def write(script, draw):
        def words(some, **more):
            return [{"startTime": f"{a:.3f}s", "endTime": f"{b:.3f}s", "word": word, **more} for word, a, b in some]

        results = [{"alternatives": [{"transcript": f" {said(some)}", "words": words(some)}]} for some in script]
        return dumped({"results": [*results, {"alternatives": [{"words": words(flat(script), speakerTag=1)}]}]}, draw)

    def parse(content):
        def read(words):
            return [(one["word"], float(one["startTime"][:-1]), float(one["endTime"][:-1])) for one in words]

        *results, last = (result["alternatives"][0] for result in json.loads(content)["results"])
        assert all(one["transcript"] == f" {said(read(one['words']))}" for one in results)
        return Parsed([read(word for one in results for word in one["words"]), read(last["words"])])


class Azure:
    format = "json"

    def write(script, draw):
        def times(a, b):
            ticks = {"offsetInTicks": ms(a) * 1e4, "durationInTicks": (ms(b) - ms(a)) * 1e4}
            return {"offset": f"PT{a}S", "duration": f"PT{b - a:.2f}S"} | ticks

        def forms(words):
            return {"lexical": said(words), "display": said(words)}

        phrases = [
            times(words[0][1], words[-1][2])
            | {"nBest": [forms(words) | {"words": [{"word": word} | times(a, b) for word, a, b in words]}]}
            for words in script
        ]
        return dumped({"combinedRecognizedPhrases": [forms(flat(script))], "recognizedPhrases": phrases}, draw)

    def parse(content):
        def times(item):
            start, length = item["offsetInTicks"] / 1e7, item["durationInTicks"] / 1e7
            assert (start, length) == (float(item["offset"][2:-1]), float(item["duration"][2:-1]))
            return start, round(start + length, 3)

        value = json.loads(content)
        (combined,), phrases = value["combinedRecognizedPhrases"], value["recognizedPhrases"]
        words = [(word["word"], *times(word)) for one in phrases for word in one["nBest"][0]["words"]]
        assert combined["lexical"] == " ".join(one["nBest"][0]["lexical"] for one in phrases) == said(words)
        return Parsed(
            [], [[(one["nBest"][0]["display"], *times(one)) for one in phrases], whole(combined["display"])], [words]
        )


class Sherpa:
    format = "json"

    def write(script, draw):
        def result(number, words):
            times = [round(a - script[number][0][1], 2) for _, a, _ in words]
            tokens = {
                "tokens": [f" {word}" for word, _, _ in words],
                "timestamps": times,
                "ys_probs": [-0.1] * len(words),
            }
            return {
                "text": said(words),
                **tokens,
                "segment": number,
                "start_time": script[number][0][1],
                "is_final": False,
            }

        return "".join(
            json.dumps(result(at, some)) + "\n" for at, words in enumerate(script) for some in (words[:1], words)
        )

    def parse(content):
        results = list(map(json.loads, content.splitlines()))
        words = [
            (token, round(one["start_time"] + time, 3), None)
            for one in results[1::2]
            for token, time, _ in zip(one["tokens"], one["timestamps"], one["ys_probs"], strict=True)
        ]
        return Parsed(
            [words], [whole(" ".join(one["text"] for one in results[1::2] if one["text"]))], rest=results[::2]
        )


LAYOUTS = [
    *(SubRip, Highlighted, WebVtt, Sbv, Ass, Ttml, Srv3, Json3, Ctm, Stm, Kaldi, Turns, Table),
    *(Whisper, WhisperCpp, Vosk, OpenAi, Amazon, Speechmatics, Rev, Deepgram, Google, Azure, Sherpa),
]
