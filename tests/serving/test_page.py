"""The page, in Chromium."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from casetag import parse_transcript, restore_transcript
from casetag.limits import REQUEST_BYTES
from scripts.screenshot import CHROMIUM, chromium

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium")]
expect.set_options(timeout=60_000)
SUBTITLES = "\ufeff1\r\n00:01:01,000 --> 00:01:02,000\r\n<i>met sarah</i> in new york\r\n"


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        yield browser.new_page(permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def page(tab, url):
    """A fresh page, which must ask only its own server and raise no error."""
    requests, errors = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", lambda error: errors.append(error))
    tab.goto(url)
    expect(tab.locator("#model")).to_have_text("model: tiny")
    yield tab
    assert all(request.startswith(url) for request in requests)
    assert errors == []


def restored(tagger, text, *, entities="all", punctuate=True, field=None, **options):
    transcript = parse_transcript(text, field=field)
    return restore_transcript(tagger.with_entities(entities), transcript, punctuate=punctuate, **options)


def assert_shows(page, wanted):
    expect(page.locator("#restored p")).to_have_text([turn.text for turn in wanted.turns])
    expect(page.locator("mark")).to_have_text([mention.text for mention in wanted.mentions])
    labels = [mention.label for mention in wanted.mentions]
    assert page.locator("mark").evaluate_all("marks => marks.map(mark => mark.dataset.label)") == labels
    assert sorted(page.locator("#legend dt").all_text_contents()) == sorted(set(labels))


@contextmanager
def intercepted(page, handle):
    page.route("**/restore", handle)
    try:
        yield
    finally:
        page.unroute("**/restore")


def choose(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a file").press("Enter")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.get_by_label("Your text").press("Control+V")


def test_pasted_text_shows_its_marks_capitals_entities_and_tags(page, tagger):
    text = "😀 𝐀 met Sarah in new york.\nthe summit  was in İzmir"
    paste(page, text)
    wanted = restored(tagger, text)
    assert wanted.mentions
    assert_shows(page, wanted)
    page.get_by_role("button", name="Copy", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == wanted.content
    page.get_by_text("Parts of speech").press("Enter")
    document = tagger("\n".join(turn.text for turn in wanted.turns))
    expect(page.locator(".token > *")).to_have_text([x for t in document for x in (t.text, t.upos, t.xpos)])
    assert page.locator(".sentence").count() == len(document.sentences)
    page.get_by_label("Your text").fill("")
    expect(page.locator("#reading")).to_be_hidden()


def test_the_samples_and_the_options_work_together(page, tagger):
    page.get_by_role("button", name="subtitles").click()
    assert_shows(page, restored(tagger, page.get_by_label("Your text").input_value()))
    expect(page.locator(".turn .note")).to_have_text(["00:01 Maria", "00:09 Tom"])
    text = "a wORD iN oDD cASE and then some more words"
    page.get_by_label("Your text").fill(text)
    assert_shows(page, restored(tagger, text))
    page.get_by_label("keep typed capitals").uncheck()
    page.get_by_label("capitals alone").check()
    page.get_by_label("dates, amounts and more").uncheck()
    assert_shows(page, restored(tagger, text, keep_capitals=False, punctuate=False, entities="names"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_a_file_is_downloaded_in_its_own_format_with_its_line_ends(page, tagger, encoding):
    choose(page, "talk.srt", SUBTITLES.encode(encoding))
    assert_shows(page, restored(tagger, SUBTITLES))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download .srt").click()
    assert download.value.suggested_filename == "talk.restored.srt"
    assert download.value.path().read_bytes() == restored(tagger, SUBTITLES).content.encode()
    page.get_by_role("button", name="Close the file").click()
    expect(page.get_by_label("Your text")).to_be_focused()


def test_a_table_offers_its_fields(page, tagger):
    table = "id,question,answer\n1,where is sarah,she is in york\n2,who came then,tom came early\n"
    choose(page, "calls.csv", table.encode())
    assert_shows(page, restored(tagger, table, field="question"))
    page.get_by_label("field with the text").select_option("answer")
    assert_shows(page, restored(tagger, table, field="answer"))


def test_markup_stays_text_and_is_unchanged(page, tagger):
    text = 'fish &amp; chips with <b>tom</b> <img src=x onerror="document.title=1"> <script>document.title=2</script>'
    page.get_by_label("Your text").fill(text)
    assert_shows(page, restored(tagger, text))
    assert all(part in page.locator("#restored").text_content() for part in ("&amp;", "<b>", "</b>", "<img src=x"))
    assert (page.locator("main :is(img, script, p b)").count(), page.title()) == (0, "casetag")


def test_a_long_text_shows_a_sign_of_work_and_then_all_of_its_result(page, tagger):
    text, held = "we met sarah in new york and the summit was in march\n\n" * 4000, []
    with intercepted(page, lambda route: held.append(route)):
        with page.expect_request("**/restore"):
            choose(page, "long.txt", text.encode())
        expect(page.locator("main")).to_have_attribute("aria-busy", "true")
        expect(page.get_by_role("status")).to_have_text("Reading 216,000 characters…")
        held[0].continue_()
    expect(page.locator(".turn")).to_have_count(len(restored(tagger, text).turns))
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def test_a_long_word_does_not_widen_a_phone_s_page(page):
    page.set_viewport_size({"width": 360, "height": 700})
    choose(page, "x" * 100 + ".txt", b"x" * 300)
    page.get_by_text("Parts of speech").click()
    expect(page.locator("#count")).to_contain_text("token")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("give", [paste, lambda page, text: choose(page, "big.txt", text.encode())])
def test_too_much_text_is_refused_with_the_limit_and_a_command_and_is_not_sent(page, give):
    sent = []
    with intercepted(page, lambda route: sent.append(route)):
        give(page, "a " * (REQUEST_BYTES // 2 + 1))
        expect(page.get_by_role("alert")).to_contain_text("limit is 2,000,000")
    expect(page.get_by_role("alert")).to_contain_text("casetag punctuate FILE")
    assert (sent, page.get_by_label("Your text").input_value()) == ([], "")


def test_errors_are_shown(page):
    choose(page, "old.srt", "café".encode("cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("--encoding")
    choose(page, "cut.json", b'{"text": "a b",\n"segments": [')
    expect(page.get_by_role("alert")).to_contain_text("cut.json")
    with intercepted(page, lambda route: route.abort()):
        page.get_by_role("button", name="a headline").click()
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
