"""A real `casetag serve`, over HTTP."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import casetag
from casetag import parse_transcript, restore_transcript
from casetag.limits import REQUEST_BYTES, SENTENCE_TOKENS
from casetag.serving import rest
from tests.runtime.support import SENTENCES, WORDS
from tests.serving.support import CASETAG

pytestmark = pytest.mark.slow
PREDICT = "/v1/models/casetag:predict"
ROWS = [["met", "sarah", "."], ["in", "", ""]]


@pytest.fixture(scope="module")
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
        yield client


def address(url):
    return "127.0.0.1", httpx.URL(url).port


@pytest.mark.parametrize(
    "instances", [ROWS, [{"tokens": row} for row in ROWS], [["met", {"b64": "c2FyYWg="}, "."], ROWS[1]]]
)
def test_row_form(client, tagger, instances):
    first, second = client.post(PREDICT, json={"instances": instances}).json()["predictions"]
    for column in tagger.columns:
        expected = tagger.predict([ROWS[0], ["in"]], column=column)
        assert [first[column], second[column]] == [expected[0], [*expected[1], "", ""]]
    assert (first["tags"], first["confidence"]) == (first["xpos"], first["xpos_confidence"])
    assert 0 < second["confidence"][0] <= 1
    assert second["confidence"][1:] == [0, 0]


@pytest.mark.parametrize("inputs", [ROWS, {"tokens": ROWS}])
@pytest.mark.parametrize("path", [PREDICT, "/v1/models/other/versions/1:predict", "/v1/models/a/labels/b:predict"])
def test_column_form_is_the_row_form_turned_over(client, inputs, path):
    rows = client.post(PREDICT, json={"instances": ROWS}).json()["predictions"]
    found = client.post(path, json={"signature_name": "serving_default", "inputs": inputs}).json()
    assert found == {"outputs": {name: [row[name] for row in rows] for name in rows[0]}}


def test_the_second_signature_also_returns_its_tokens(client):
    found = client.post(PREDICT, json={"signature_name": "split_on_whitespace", "inputs": ["met  sarah .", "in\n"]})
    assert found.json()["outputs"] == client.post(PREDICT, json={"inputs": ROWS}).json()["outputs"] | {"tokens": ROWS}


def test_rows_may_be_empty_or_of_unequal_lengths(client):
    assert client.post(PREDICT, json={"instances": []}).json() == {"predictions": []}
    found = client.post(PREDICT, json={"inputs": [[], ["", "a"], ["a"]]}).json()["outputs"]
    assert list(map(len, found["tags"])) == [0, 2, 1]


def test_a_baseline_has_tags_and_no_confidence():
    memo = casetag.Tagger("pos", "memo").fit(SENTENCES)
    assert rest.predict(memo, {"instances": [["met"]]}) == {"predictions": [{"tags": ["VERB"], "confidence": [None]}]}


@pytest.mark.parametrize("text", ["", "😀 met Sarah in oslo.\nit rained", "a \ud83d b"])
@pytest.mark.parametrize("keep", [True, False])
def test_raw_text_gets_the_library_s_document(client, tagger, text, keep):
    # As `curl -d` sends it.
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    found = client.post("/tag", content=json.dumps({"text": text, "keep_capitals": keep}), headers=headers)
    assert found.json() == json.loads(json.dumps(tagger(text, keep_capitals=keep).to_json()))


@pytest.mark.parametrize("punctuate", [False, True])
@pytest.mark.parametrize("entities", ["names", "all"])
def test_a_transcript_is_restored_as_in_python(client, tagger, punctuate, entities):
    text = "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>met sarah</i> in\r\nnew york\r\n"
    found = client.post("/restore", json={"text": text, "punctuate": punctuate, "entities": entities}).json()
    wanted = restore_transcript(tagger.with_entities(entities), parse_transcript(text), punctuate=punctuate)
    assert found == wanted.to_json()
    assert (found["format"], found["turns"][0]["start_time"]) == ("srt", 1.0)


def test_a_table_s_error_lists_the_fields_with_text(client):
    request = {"text": "id,said\n1,met sarah there\n2,she left early\n", "name": "calls.csv"}
    refusal = client.post("/restore", json=request)
    assert (refusal.status_code, refusal.json()["fields"]) == (400, ["said"])
    assert client.post("/restore", json=request | {"field": "said"}).json()["content"].lower() == request["text"]


def test_a_bare_file_with_options_in_the_address_is_the_same_request(client):
    text = "WEBVTT\n\n00:01.000 --> 00:09.000\num met sarah in café new york\n"
    options = {"polish": True, "to": "srt", "line_length": 9, "cue_seconds": 2.5, "words": ["SaRah", "YorK"]}
    found = client.post("/restore/file", params=options, content=text.encode())
    assert "SaRah" in found.json()["content"]
    assert found.json() == client.post("/restore", json={"text": text, **options}).json()
    refusal = client.post("/restore/file?name=old.txt", content="a\ncafé".encode("cp1252"))
    assert (refusal.status_code, refusal.json()) == (400, {"error": "old.txt, line 2: this is not text in UTF-8"})


def test_health_and_status(client, tagger):
    released = {"status": "ok", "model": "tiny", "columns": tagger.columns}
    added = {"can_punctuate": True, "has_further_entities": True, "max_request_bytes": 2_000_000}
    assert client.get("/health").json() == released | added
    assert client.get("/v1/models/casetag").json()["model_version_status"][0]["state"] == "AVAILABLE"


@pytest.mark.parametrize("version", ["", "/versions/1", "/versions/001", "/labels/stable", "/labels/metadata"])
def test_status_and_metadata_answer_for_the_version_and_for_any_label(client, version):
    (status,) = client.get(f"/v1/models/mine{version}").json()["model_version_status"]
    assert status == {"version": "1", "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
    found = client.get(f"/v1/models/mine{version}/metadata").json()
    assert found["model_spec"] == {"name": "mine", "signature_name": "", "version": "1"}
    outputs = found["metadata"]["signature_def"]["signature_def"]["serving_default"]["outputs"]
    assert outputs.keys() == client.post(PREDICT, json={"inputs": ROWS}).json()["outputs"].keys()


@pytest.mark.parametrize("path", ["/", "/health", "/v1/models/a", "/v1/models/a/metadata"])
def test_head_is_get_without_the_body(client, path):
    head, get = client.head(path), client.get(path)
    assert (head.status_code, head.content, head.headers["content-length"]) == (200, b"", str(len(get.content)))


@pytest.mark.parametrize("path", [PREDICT, "/tag"])
@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"null", b"{}", b'{"text": "\xff"}', b"[" * 100_000, b"9" * 10_000],
    ids=lambda body: body[:12],
)
def test_a_body_that_is_no_request_gets_400(client, path, body):
    response = client.post(path, content=body)
    assert (response.status_code, list(response.json())) == (400, ["error"])


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        (PREDICT, {"instances": ROWS, "inputs": ROWS}, "either"),
        (PREDICT, {"instances": "a dog"}, "must be a list"),
        (PREDICT, {"instances": ["a dog"]}, "split_on_whitespace"),
        (PREDICT, {"instances": [["a", 1]]}, "list of strings"),
        (PREDICT, {"instances": [[["a"]]]}, "list of strings"),
        (PREDICT, {"instances": [[{"b64": "!"}]]}, "Base64"),
        (PREDICT, {"inputs": {"words": ROWS}}, "one input, tokens"),
        (PREDICT, {"inputs": ROWS, "signature_name": ["x"]}, "serving_default or"),
        (PREDICT, {"inputs": ROWS, "signature_name": "split_on_whitespace"}, "one string for each"),
        ("/tag", {"text": ["a"]}, '"text"'),
        ("/tag", {"text": "a", "keep_capital": False}, "keep_capitals"),
        ("/restore", {"text": "a", "punctuate": 1}, "true or false"),
        ("/restore", {"text": "a", "field": 1}, "a string"),
        ("/restore", {"text": "a", "words": ["a", 1]}, "list of strings"),
        ("/restore", {"text": "a", "words": "zag =>"}, "both sides"),
        ("/restore", {"text": "a", "to": "doc"}, "mentions"),
        ("/restore", {"text": "a", "to": "srt"}, "no times"),
        ("/restore", {"text": "a", "to": "srt", "cue_lines": True}, "whole number"),
        ("/restore", {"text": "a", "lines": True, "paragraphs": True}, "lines"),
        ("/restore/file?polish=yes", "a", "true or false"),
        ("/restore/file?text=a", "a", "unknown option"),
        ("/restore", {"text": "a", "entities": "some"}, "names, all"),
        ("/restore", {"text": "a", "format": "doc"}, "vtt"),
        ("/tag", {"text": "a", "keep_capitals": "no"}, "true or false"),
    ],
)
def test_a_malformed_request_is_told_why(client, path, body, message):
    response = client.post(path, json=body)
    assert response.status_code == 400
    assert message in response.json()["error"]


_keys = st.sampled_from(["instances", "inputs", "signature_name", "tokens", "sentences", "b64", "text"])
_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just("split_on_whitespace"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_keys, inner, max_size=2),
    max_leaves=8,
)


@given(body=st.dictionaries(_keys, _values, max_size=2), path=st.sampled_from([PREDICT, "/tag", "/restore"]))
def test_no_json_makes_it_fail(client, body, path):
    assert client.post(path, json=body).status_code in (200, 400)


@pytest.mark.parametrize(
    ("method", "path", "status", "allowed"),
    [
        ("GET", "/docs", 404, None),
        ("GET", "/tag", 405, "POST"),
        ("GET", PREDICT, 405, "POST"),
        ("PUT", PREDICT, 405, "POST"),
        ("GET", "/v1/models/a/versions/1:predict", 405, "POST"),
        ("GET", "/v1/models/a/labels/b:predict", 405, "POST"),
        ("POST", "/v1/models/a", 405, "GET, HEAD"),
        ("POST", "/v1/models/a/metadata", 405, "GET, HEAD"),
        ("GET", "/v1/models/a/versions/7", 404, None),
        ("GET", "/v1/models/a/versions/0", 404, None),
        ("GET", "/v1/models/a/versions/10/metadata", 404, None),
        ("POST", "/v1/models/a/versions/7:predict", 404, None),
        ("GET", "/v1/models/a/versions/abc", 400, None),
        ("GET", "/v1/models/a/versions/-1", 400, None),
        ("POST", "/v1/models/a/versions/abc:predict", 400, None),
        ("GET", "/v1/models/a/versions/1/labels/b", 404, None),
        ("GET", "/v1/models/", 404, None),
        ("GET", "/v1/models", 404, None),
        ("POST", "/v1/models/a:classify", 400, None),
        ("POST", "/v1/models/a:regress", 400, None),
        ("POST", "/v1/models/a:explain", 400, None),
    ],
)
def test_other_errors_have_the_same_form(client, method, path, status, allowed):
    response = client.request(method, path, json={"inputs": ROWS})
    assert (response.status_code, list(response.json())) == (status, ["error"])
    assert sorted(response.headers.get("allow", "").split(", ")) == (allowed or "").split(", ")


@pytest.mark.parametrize(
    "body",
    [
        {"instances": [["a" * REQUEST_BYTES]]},
        {"instances": [["a"] * (SENTENCE_TOKENS + 1)]},
        {"signature_name": "split_on_whitespace", "instances": ["a " * 50_000, *[""] * 50_000]},
    ],
)
def test_too_much_gets_413(client, body):
    assert client.post(PREDICT, json=body).status_code == 413


@pytest.mark.parametrize(
    "ending",
    [
        b"Content-Length: 99999999999\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n"
        + (b"10000\r\n" + b" " * 0x10000 + b"\r\n") * (REQUEST_BYTES // 0x10000 + 1),
    ],
    ids=["announced", "chunked"],
)
def test_an_oversized_request_is_refused_before_its_end(url, ending):
    with socket.create_connection(address(url), timeout=120) as connection:
        connection.sendall(b"POST /tag HTTP/1.1\r\nHost: localhost\r\n" + ending)
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_client_that_stalls_or_leaves_harms_nobody(url, client):
    with socket.create_connection(address(url)) as connection:
        connection.sendall(b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert client.post("/tag", json={"text": "a"}).status_code == 200
    assert client.get("/health").status_code == 200


def test_32_clients_at_once_get_the_answers_of_one(client):
    def ask(number):
        tokens = [f"{word}{number % 7}" for word in WORDS[number % 9 :]]
        return [
            client.post(PREDICT, json={"instances": [tokens]}).json()["predictions"],
            client.post("/tag", json={"text": " ".join(tokens)}).json()["tokens"],
        ]

    with ThreadPoolExecutor(32) as clients:
        together = list(clients.map(ask, range(32)))
    assert together == list(map(ask, range(32)))


def test_a_port_in_use_gets_one_line(url, model_folder):
    command = [*CASETAG, "serve", model_folder, "--port", str(address(url)[1])]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "already in use" in done.stderr
