"""Recognisers' JSON and fields of other JSON, with the json module as an independent reader."""

import json
import random

import pytest

from casetag.errors import InputError
from casetag.text.edits import Edit
from casetag.transcripts.fields import FieldError
from casetag.transcripts.reading import read
from casetag.transcripts.source import Source
from tests.transcripts.support import (
    AMAZON,
    FILES,
    VOSK,
    WHISPER,
    amazon_item,
    edited,
    opened,
    passages,
    place,
    polish,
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


@pytest.mark.parametrize("first", [{"text": None}, {}])
def test_a_field_at_the_top_wins_over_a_nested_one_in_an_earlier_row(first):
    rows = [first | {"quoted": {"text": "we met"}}, {"text": "sarah left", "quoted": {"text": "no"}}]
    assert texts("".join(json.dumps(row) + "\n" for row in rows), field="text") == ["sarah left"]


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ({"text": "we met", "logprobs": [{"token": "we"}]}, ["we met"]),
        ({"text": "we met", "spk": [0.1], "spk_frames": 9}, ["we met"]),
        (VOSK[0] | {"anything": "else here"}, ["we met sarah"]),
        (
            {"results": [{"alternatives": [{"transcript": "we met"}, {"transcript": "wet"}], "resultEndTime": "2s"}]},
            ["we met"],
        ),
        ({"RecognitionStatus": "Success", "DisplayText": "we met", "Offset": 1000000, "Duration": 5000000}, ["we met"]),
        (
            {
                "combinedPhrases": [{"text": "we"}],
                "phrases": [{"offsetMilliseconds": 40, "durationMilliseconds": 80, "text": "we"}],
            },
            ["we"],
        ),
        ({"text": "", "segments": [], "language": "en"}, []),
        ({"jobName": "a b", "results": {"transcripts": [{"transcript": ""}], "items": []}}, []),
        ({"format": "2.9", "results": []}, []),
        ({"monologues": []}, []),
        ({"RecognitionStatus": "InitialSilenceTimeout"}, []),
        ({}, []),
    ],
)
def test_a_recogniser_is_known_by_the_keys_that_it_must_have(value, said):
    assert texts(json.dumps(value)) == said


@pytest.mark.parametrize(
    "value",
    [
        WHISPER | {"language": "fr"},
        {"result": {"language": "fr"}, "transcription": []},
        {"results": [{"alternatives": [{"transcript": "le soir"}], "languageCode": "fr"}]},
        {"results": [{"alternatives": [{"content": "le", "language": "fr"}], "start_time": 0.0, "end_time": 0.5}]},
    ],
)
def test_the_language_that_a_file_declares_is_known_at_once(value):
    assert read(Source.of_text(json.dumps(value))).language == "fr"


def test_speakers_labels_in_the_whole_text_are_no_speech():
    segments = [
        {"start": at, "end": at + 1, "text": "a day in oslo", "speaker": who} for at, who in enumerate(["agent", "A"])
    ]
    value = {"text": "Agent: a day in oslo\nA: a day in oslo", "segments": segments}
    assert texts(json.dumps(value)) == ["a day in oslo"] * 2
    assert restored(value)["text"] == "Agent: A day in Oslo.\nA: A day in Oslo."


def test_the_speakers_of_words_are_evidence_and_those_of_monologues_start_passages():
    words = [word | {"speaker": who} for word, who in zip(timed("we met sarah"), "AAB", strict=True)]
    (passage,) = passages(json.dumps({"text": "we met sarah", "words": words}))
    assert [word.speaker for word in passage.segments] == ["A", "A", "B"]
    monologues = [
        {"speaker": at, "elements": [{"value": word, "ts": at, "end_ts": at + 0.5}]}
        for at, word in enumerate(["york", "did"])
    ]
    assert texts(json.dumps({"monologues": monologues})) == ["york", "did"]


def test_uu_is_no_speaker():
    results = [
        {"alternatives": [{"content": "we", "speaker": "UU"}], "start_time": 0.0, "end_time": 0.5, "type": "word"}
    ]
    assert place(json.dumps({"results": results}), "we") == (1, None, 0.0, 0.5)


def test_each_of_deepgrams_channels_is_a_speaker_and_its_bare_words_stay_bare():
    said = [("we met sarah", 0.0), ("oslo", 0.25)]
    channels = [
        {"alternatives": [{"transcript": text, "words": timed(text, start=at, speaker=0)}]} for text, at in said
    ]
    utterances = [{"channel": at, "transcript": said[at][0], "start": 0.0, "end": 1.5} for at in (1, 0)]
    value = {"results": {"channels": channels, "utterances": utterances}}
    assert [(one.text, one.segments[0].speaker) for one in passages(json.dumps(value))] == [
        ("we met sarah", "0"),
        ("oslo", "1"),
    ]
    results = restored(value)["results"]
    assert words(results["utterances"], "transcript") == ["Oslo.", "We met Sarah."]
    assert results["channels"][1]["alternatives"] == [channels[1]["alternatives"][0] | {"transcript": "Oslo."}]


def test_sherpas_last_result_of_each_segment_is_read_once():
    said = [(0, "WE"), (0, "WE MET"), (1, "SARAH"), (1, "SARAH LEFT"), (1, "")]
    content = "".join(json.dumps({"text": text, "segment": at}) + "\n" for at, text in said)
    assert texts(content) == texts(content, field="text") == ["WE MET", "SARAH LEFT"]
    assert texts("[" + content.replace("}\n{", "},{") + "]") == ["WE MET", "SARAH LEFT"]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [([Edit(18, 19, "", "?")], "we met sarah today ? in oslo"), ([Edit(13, 19, "")], "we met sarah in oslo")],
)
def test_a_mark_that_is_there_is_replaced_or_dropped_in_its_own_item(edits, expected):
    results = json.loads(edited(json.dumps(AMAZON), lambda _: edits))["results"]
    assert " ".join(item["alternatives"][0]["content"] for item in results["items"]) == expected
    assert results["transcripts"][0]["transcript"] == expected.replace(" ?", "?")


def test_a_long_recording_is_read_like_a_short_one_in_passages_of_bounded_length(monkeypatch):
    spoken = timed("we met um sarah " * 60)
    value = {"text": " ".join(words(spoken)), "words": spoken}
    expected = edited(json.dumps(value, indent=1), polish)
    monkeypatch.setattr("casetag.transcripts.json_text._SMALL", 200)
    assert edited(json.dumps(value, indent=1), polish) == expected and "um" not in expected
    assert max(map(len, texts(json.dumps({"text": "we met " * 20_000})))) < 65_000
