"""Recognisers' JSON and fields of other JSON, with the json module as an independent reader."""

import json
import random

import pytest

from casetag.errors import InputError
from casetag.transcripts.fields import FieldError
from tests.transcripts.support import (
    AMAZON,
    FILES,
    VOSK,
    WHISPER,
    amazon_item,
    edited,
    opened,
    place,
    restore,
    shout,
    texts,
    timed,
)

RESTORED = "We met Sarah, in Oslo with Émile."


def restored(value, **options):
    return json.loads(edited(json.dumps(value), restore, **options))


def words(items, key="word"):
    return [item[key] for item in items]


@pytest.mark.parametrize("field", [None, "text", "word"])
def test_whispers_text_segments_and_words_agree(field):
    result = restored(WHISPER, field=field)
    assert result["text"] == "".join(words(result["segments"], "text")) == f" {RESTORED}"
    assert all(segment["text"] == "".join(words(segment["words"])) for segment in result["segments"])
    assert (result["language"], result["segments"][0]["tokens"]) == ("en", [50364, 321])
    assert place(json.dumps(WHISPER), "oslo", field=field) == (2, None, 2.0, 2.5)


def test_escapes_stay_escapes():
    assert '"text": " We met Sarah, in Oslo with \\u00c9mile."' in edited(json.dumps(WHISPER), restore)
    content = '{"text":"\\ud83d\\ude00 \\"sarah\\" \\ud83d a\\/b\\nno"}'
    assert edited(content, shout) == '{"text":"\\ud83d\\ude00 \\"SARAH\\" \\ud83d A\\/B\\nNO"}'


def test_whisperx_has_speakers_and_words_with_no_times():
    spoken = [*timed("we met"), {"word": "12"}, *timed("in oslo", start=2.0)]
    segments = [
        {"start": 0.0, "end": 1.5, "text": " we met 12", "speaker": "SPEAKER_00", "words": spoken[:3]},
        {"start": 2.0, "end": 3.0, "text": "in oslo", "speaker": "SPEAKER_01", "words": spoken[3:]},
    ]
    value = {"segments": segments, "word_segments": spoken}
    result = restored(value)
    assert words(result["segments"], "text") == [" We met 12.", "In Oslo."]
    assert words(result["word_segments"]) == ["We", "met", "12.", "In", "Oslo."]
    assert place(json.dumps(value), "oslo") == (2, "SPEAKER_01", 2.5, 3.0)


def test_whisper_cpp_has_clock_times_and_word_pieces():
    def item(text, start, end):
        times = {"from": f"00:00:0{start},000", "to": f"00:00:0{end},000"}
        return {"timestamps": times, "offsets": {"from": 1000 * start, "to": 1000 * end}, "text": text}

    tokens = [item("[_BEG_]", 0, 0), item(" sa", 0, 1), item("rah", 1, 2), item(" left", 2, 3), item("[_TT_150]", 3, 3)]
    value = {"result": {"language": "en"}, "transcription": [item(" sarah left", 0, 3) | {"tokens": tokens}]}
    assert words(restored(value)["transcription"][0]["tokens"], "text") == [
        *("[_BEG_]", " Sa", "rah,", " left.", "[_TT_150]")
    ]
    assert place(json.dumps(value), "sarah") == (1, None, 0.0, 2.0)


def test_the_openai_apis_words_lack_the_marks_of_its_text():
    value = {"task": "transcribe", "text": "we met, sarah 5% up", "words": timed("we met sarah 5 up")}
    assert texts(json.dumps(value)) == [value["text"]]
    assert words(restored(value)["words"]) == ["We", "met", "Sarah,", "5", "up."]
    assert place(json.dumps(value), "sarah") == (3, None, 1.0, 1.5)


@pytest.mark.parametrize(
    "value",
    [
        timed("sarah left", "text"),
        {"text": "sarah left", "chunks": [{"timestamp": [0.0, 0.5], "text": "sarah"}]},
        [{"text": "sarah", "start": 0.0, "duration": 0.5}, {"text": "left", "start": 0.5, "duration": 1}],
        {"text": "sarah left", "words": [{"text": "sarah", "start": 0, "end": 500}]},
    ],
)
def test_other_lists_of_timed_speech_follow_the_same_rule(value):
    assert (texts(json.dumps(value)), place(json.dumps(value), "sarah")) == (["sarah left"], (1, None, 0.0, 0.5))


@pytest.mark.parametrize("field", [None, "text"])
@pytest.mark.parametrize(
    "content",
    [
        FILES["vosk.json"][0] + '{\n  "text" : ""\n}',
        json.dumps(VOSK),
        "".join(map(json.dumps, VOSK)),
        "".join(f"{json.dumps(one)}\n" for one in VOSK),
        "".join(json.dumps({"alternatives": [one, {"text": "wet mess"}]}) + "\n" for one in VOSK),
    ],
)
def test_vosk_is_read_across_its_utterances(content, field):
    result = edited(content, restore, field=field)
    assert texts(result) == [RESTORED] and place(content, "oslo") == (2, None, 2.0, 2.5)
    assert result.count("Sarah,") == result.count("Oslo") == 2 and "Wet" not in result


def test_vosks_partial_results_stay():
    content = '{\n  "partial" : "we met"\n}\n{\n  "text" : "we met sarah"\n}\n'
    assert edited(content, restore) == content.replace("we met sarah", "We met Sarah.")


def test_amazons_transcript_segments_and_items_agree():
    results = restored(AMAZON)["results"]
    spoken = [
        (" " if one["type"] == "pronunciation" else "") + one["alternatives"][0]["content"] for one in results["items"]
    ]
    assert results["transcripts"] == [{"transcript": "We met Sarah, today. in Oslo."}]
    assert "".join(spoken).strip() == " ".join(words(results["audio_segments"], "transcript"))
    assert "".join(spoken).strip() == results["transcripts"][0]["transcript"]
    assert place(json.dumps(AMAZON), "oslo") == (2, "spk_1", 2.5, 3.0)
    assert restored(AMAZON)["jobName"] == "we met sarah"


def test_amazons_older_output_lists_the_speakers_apart():
    items = [amazon_item("yes", 0.0), amazon_item("."), amazon_item("oslo", 1.0)]
    labels = [{"items": [{"start_time": start, "speaker_label": who}]} for start, who in (("0.0", "a"), ("1.0", "b"))]
    results = {"transcripts": [{"transcript": "yes. oslo"}], "speaker_labels": {"segments": labels}, "items": items}
    assert texts(json.dumps({"results": results})) == ["yes. oslo"]
    assert place(json.dumps({"results": results}), "oslo") == (3, "b", 1.0, 1.5)


def test_amazons_channels_follow_the_turns():
    items = [amazon_item(word, at, channel_label=f"ch_{at % 2}") for at, word in enumerate(["hi", "oslo", "no", "hi"])]
    channels = [{"channel_label": f"ch_{at}", "items": items[at::2]} for at in range(2)]
    results = {
        "transcripts": [{"transcript": "hi oslo no hi"}],
        "channel_labels": {"channels": channels},
        "items": items,
    }
    results = restored({"results": results})["results"]
    assert results["transcripts"][0]["transcript"] == "Hi. Oslo. No. Hi."
    assert [one["items"] for one in results["channel_labels"]["channels"]] == [
        [item for item in results["items"] if item["channel_label"] == f"ch_{at}"] for at in (0, 1)
    ]


def test_text_with_no_times_needs_no_field():
    assert restored({"text": "met sarah", "language": "en"}) == {"text": "Met Sarah.", "language": "en"}


@pytest.mark.parametrize("field", ["body", "data.body"])
def test_a_field_is_found_at_its_least_depth_and_each_is_its_own_text(field):
    rows = [{"body": "we met", "user": {"body": "no"}}, {"body": None}, {"body": ["sarah", 3, "NA"]}]
    assert texts(json.dumps({"data": rows}), field=field) == ["we met", "sarah"]
    assert place(json.dumps({"data": rows}), "sarah", field=field) == (3, None, None, None)


def test_json_lines_are_rows_and_run_on_if_they_are_timed():
    rows = [{"id": at, "tags": ["a"], "said": text, "speaker": 7} for at, text in enumerate(["we met", "sarah"])]
    content = "".join(json.dumps(row) + "\n" for row in rows)
    assert (texts(content, field="said"), place(content, "sarah", field="said")[:2]) == (["we met", "sarah"], (2, "7"))
    content = "".join(json.dumps(row) + "\n" for row in timed("we met sarah", "said"))
    assert texts(content, field="said") == ["we met sarah"]


def test_any_json_reads_back_with_only_its_field_changed():
    draw = random.Random(0)

    def text():
        return "a" + "".join(draw.choices(['"', "\\", "é", "😀", "\n", "{", "]", " ", "b", "\u2028", ":"], k=6))

    for _ in range(100):
        rows = [{text(): text(), "list": [text(), 1.5, None, {"a": True}], "body": text()} for _ in range(3)]
        options = {"ensure_ascii": draw.random() < 0.5, "indent": draw.choice([None, 0, 2])}
        expected = [row | {"body": row["body"].upper()} for row in rows]
        assert edited(json.dumps(rows, **options), shout, field="body") == json.dumps(expected, **options)


@pytest.mark.parametrize(
    ("content", "field", "message"),
    [
        ('{"id": "a1", "text": "met sarah", "meta": {"note": "a b"}}', None, "these hold text: text, meta.note$"),
        ('{"text": "Ada left", "spans": [{"start": 0, "end": 3, "text": "Ada"}]}', None, "these hold text: text$"),
        ('{"id": 1}\n{"body": "met sarah"}\n', "text", "no field 'text' holds text; these hold text: body$"),
        ('{"id": 1}', None, "none does"),
    ],
)
def test_without_the_field_the_error_lists_those_that_hold_text(content, field, message):
    with pytest.raises(FieldError, match=message):
        opened(content, field=field)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n{"text": "b"\n{"text": "c"}\n', "line 2: not valid JSON"),
        ('{"text": "a"}\r{"text": "b\r', "line 2: not valid JSON: Unterminated string$"),
        ('{\n "text": "a",\n "b": oops\n}', "line 3: not valid JSON: Expecting value"),
        ('{"text": "a"}\nthe end\n', "line 2: not valid JSON"),
        ('{"text": ' + "[" * 5000 + "]" * 5000 + "}", "line 1: the JSON is nested too deeply"),
    ],
    ids=range(5),
)
def test_damaged_json_gets_an_error_with_its_line(content, message):
    with pytest.raises(InputError, match=message):
        opened(content, field="text")
