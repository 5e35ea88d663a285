"""The page, in Chromium."""

import csv
import io
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import casetag
from casetag import parse_transcript, restore_transcript
from casetag.limits import REQUEST_BYTES
from scripts.screenshot import CHROMIUM, chromium, serving

pytestmark = [pytest.mark.browser, pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium")]
expect.set_options(timeout=60_000)
SUBTITLES = "\ufeff1\r\n00:01:01,000 --> 00:01:02,000\r\n<i>met sarah</i> in new york\r\n"


SPEECH = "so i met sarah in austin and we paid ten dollars did you see her she lives in new york and works for google "


@pytest.fixture(scope="module")
def tagger():
    return casetag.load("en")


@pytest.fixture(scope="module")
def url():
    with serving("en") as address:
        yield address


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
    tab.set_viewport_size({"width": 1000, "height": 700})
    tab.goto(url)
    expect(tab.locator("#model")).to_have_text("model: en")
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
    assert sorted(page.locator("#legend b").all_text_contents()) == sorted(set(labels))


@contextmanager
def intercepted(page, handle, route="**/restore/file?*"):
    page.route(route, handle)
    try:
        yield
    finally:
        page.unroute(route)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def downloaded(page, choice=None):
    if choice:
        page.get_by_label("Download as").select_option(choice)
    with page.expect_download() as download:
        button(page, "Download").click()
    return download.value.suggested_filename, download.value.path().read_bytes().decode()


def choose(page, name, content, kind="text/plain"):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a file").press("Enter")
    chooser.value.set_files({"name": name, "mimeType": kind, "buffer": content})


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.get_by_label("Your text").press("Control+V")


def test_pasted_text_shows_its_marks_capitals_entities_and_tags(page, tagger):
    text = "😀 𝐀 met Sarah in new york.\nthe summit was in İzmir"
    paste(page, text)
    wanted = restored(tagger, text)
    assert wanted.mentions
    assert_shows(page, wanted)
    button(page, "Copy the text").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == wanted.to("text").strip()
    page.get_by_text("Parts of speech").press("Enter")
    document = tagger("\n\n".join(turn.text for turn in wanted.turns))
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
    choose(page, "talk.srt", SUBTITLES.encode(encoding), "audio/x-stm")
    assert_shows(page, restored(tagger, SUBTITLES))
    assert downloaded(page) == ("talk.restored.srt", restored(tagger, SUBTITLES).content)
    page.get_by_role("button", name="Close the file").click()
    expect(page.get_by_label("Your text")).to_be_focused()


def test_polishing_with_its_options_shows_its_changes_on_request(page, tagger):
    text = "um we we paid zag twelve hundred dollars uh"
    page.get_by_label("Your text").fill(text)
    page.get_by_label("polished").check()
    button(page, "word list").click()
    page.get_by_label("Word list", exact=True).fill("gRPC\n\nzag => ZAGG\n")
    expect(page.locator("#restored p")).to_have_text("We paid ZAGG $1,200.")
    page.get_by_label("show changes").check()
    expect(page.locator("del")).to_have_text(["um we", "zag twelve hundred dollars uh"])
    assert "".join(page.locator("ins").all_text_contents()).replace(" ", "") == "WeZAGG$1,200."
    page.get_by_label("show changes").uncheck()
    page.get_by_label("keep fillers").check()
    page.get_by_label("keep number words").check()
    listed = tagger.with_words(["zag => ZAGG"])
    assert_shows(page, restored(listed, text, polish=True, keep_fillers=True, keep_number_words=True))


def test_a_transcript_downloads_as_subtitles_paragraphs_and_mentions(page, tagger):
    choose(page, "talk.srt", SUBTITLES.encode())
    wanted = restored(tagger, SUBTITLES)
    assert_shows(page, wanted)
    assert downloaded(page, "vtt") == ("talk.restored.vtt", wanted.to("vtt"))
    page.get_by_label("characters in a line").fill("12")
    assert downloaded(page, "srt")[1] == wanted.to("srt", line_length=12) != wanted.to("srt")
    assert downloaded(page, "text") == ("talk.restored.txt", wanted.to("text"))
    name, table = downloaded(page, "mentions")
    rows = [(row["file"], row["text"]) for row in csv.DictReader(io.StringIO(table))]
    assert (name, rows) == ("talk.mentions.csv", [("talk.srt", "Sarah"), ("talk.srt", "New York")])


def test_run_on_text_is_taken_away_in_its_paragraphs_and_the_legend_steps_through_it(page):
    paste(page, "nothing is named here\n\n" + SPEECH * 90)
    button(page, "Copy the text").click()
    shown = page.locator("#restored p").all_text_contents()
    assert len(shown) > 10
    assert page.evaluate("navigator.clipboard.readText()") + "\n" == "\n\n".join(shown) + "\n" == downloaded(page)[1]
    count = page.locator("mark[data-label=MONEY]").count()
    page.get_by_role("button", name="MONEY").click()
    expect(page.locator("mark")).to_have_text(["ten dollars"] * count)
    expect(page.locator("#restored")).not_to_contain_text("is named here")
    for name, place in ("Next", 2), ("Previous", 1), ("Previous", count):
        button(page, name).click()
        expect(page.locator("#place")).to_have_text(f"{place} of {count}")
        expect(page.locator(".current")).to_be_in_viewport()
    button(page, "Show all").click()
    expect(page.locator("#restored p")).to_have_text(shown)


def test_line_ends_have_a_control_and_title_case_a_pointer(page):
    page.get_by_label("Your text").fill("I Met Sarah In\nAustin Last Week")
    expect(page.locator("#hint")).to_contain_text("keep typed capitals")
    page.get_by_label("keep typed capitals").uncheck()
    expect(page.locator("#hint")).to_be_hidden()
    for choice, count in ("lines", 2), ("paragraphs", 1):
        page.get_by_label("line ends").select_option(choice)
        expect(page.locator(".turn")).to_have_count(count)


def test_a_sample_can_be_undone(page):
    page.get_by_label("Your text").press_sequentially("my words")
    button(page, "subtitles").click()
    page.keyboard.press("Control+Z")
    expect(page.get_by_label("Your text")).to_have_value("my words")
    expect(page.locator("#restored p")).to_have_text(["My words."])


def test_only_a_field_of_a_usual_name_is_read_unasked_and_a_choice_stays(page, tagger):
    table = "speaker,text\nann lee,where is sarah\nbob ray,she is in york\n"
    page.get_by_label("Your text").fill(table)
    assert_shows(page, restored(tagger, table, field="text"))
    page.get_by_label("field with the text").select_option("speaker")
    page.get_by_label("Your text").fill(longer := table + "tom jones,hello there\n")
    assert_shows(page, restored(tagger, longer, field="speaker"))
    choose(page, "calls.json", (unknown := '{"title": "the first call", "said": "we met sarah"}').encode())
    expect(page.get_by_role("alert")).to_contain_text("Choose the field")
    expect(page.locator("#reading")).to_be_hidden()
    page.get_by_label("field with the text").select_option("said")
    assert_shows(page, restored(tagger, unknown, field="said"))


def test_markup_stays_text_and_is_unchanged(page, tagger):
    text = 'fish &amp; chips with <b>tom</b> <img src=x onerror="document.title=1"> <script>document.title=2</script>'
    page.get_by_label("Your text").fill(text)
    assert_shows(page, restored(tagger, text))
    assert all(part in page.locator("#restored").text_content() for part in ("&amp;", "<b>", "</b>", "<img src=x"))
    assert (page.locator("main :is(img, script, p b)").count(), page.title()) == (0, "casetag")


def test_while_it_is_busy_the_last_result_cannot_be_taken_and_the_work_can_be_cancelled(page):
    choose(page, "first.txt", b"hello there")
    expect(button(page, "Download")).to_be_enabled()
    held = []
    with intercepted(page, lambda route: held.append(route)):
        with page.expect_request("**/restore/file?*"):
            choose(page, "second.txt", b"we met sarah")
        expect(page.get_by_role("status")).to_have_text("Reading 12 characters…")
        button(page, "Cancel").click()
        expect(page.get_by_role("status")).to_have_text("Cancelled.")
        for name in ("Download", "Copy the text"):
            expect(button(page, name)).to_be_disabled()
    button(page, "Try again").click()
    assert downloaded(page) == ("second.restored.txt", "We met Sarah.\n")


def test_a_long_paste_stays_out_of_the_box_and_all_of_its_result_is_drawn(page):
    paste(page, "yes\n\n" * 1500)
    expect(page.locator(".turn")).to_have_count(1500)
    button(page, "Remove it").click()
    expect(page.get_by_label("Your text")).to_have_value("")


def test_a_file_under_the_limit_is_read_however_much_of_it_json_would_escape(page):
    content = ('{"text": "we met", "quotes": "' + '\\"' * (REQUEST_BYTES // 2 - 20) + '"}').encode()
    choose(page, "quoted.json", content)
    expect(page.locator("#restored p")).to_have_text("We met.")


@pytest.mark.parametrize(
    ("columns", "shown", "hidden"), [(["xpos"], "#tokens", "#reading"), (["ner"], "#legend", "#tagging")]
)
def test_a_model_is_offered_only_for_what_it_does_with_its_answer_in_view(page, columns, shown, hidden):
    with intercepted(page, lambda route: route.fulfill(json=route.fetch().json() | {"columns": columns}), "**/health"):
        page.reload()
        button(page, "a headline").click()
        expect(page.locator(shown)).to_contain_text("NNP" if columns == ["xpos"] else "organisation")
    expect(page.locator(shown)).to_be_in_viewport()
    expect(page.locator(hidden)).to_be_hidden()
    assert "capitals" not in page.locator("#options").inner_text()
    assert ("singular proper noun" in page.locator("main").inner_text()) == (columns == ["xpos"])


def test_on_a_phone_a_long_word_does_not_widen_the_page_and_controls_suit_a_finger(page):
    page.set_viewport_size({"width": 360, "height": 700})
    choose(page, "x" * 100 + ".txt", b"x" * 300)
    page.get_by_text("Parts of speech").click()
    expect(page.locator("#count")).to_contain_text("token")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    controls = page.locator(":is(button, select, summary, label:has(input)):visible")
    assert min(controls.evaluate_all("all => all.map(one => one.offsetHeight)")) >= 44


@pytest.mark.parametrize("give", [paste, lambda page, text: choose(page, "big.txt", text.encode())])
def test_too_much_text_is_refused_with_the_limit_and_a_command_and_is_not_sent(page, give):
    sent = []
    with intercepted(page, lambda route: sent.append(route)):
        give(page, "a " * (REQUEST_BYTES // 2 + 1))
        expect(page.get_by_role("alert")).to_contain_text("limit is 2,000,000")
    expect(page.get_by_role("alert")).to_contain_text("casetag punctuate FILE")
    assert (sent, page.get_by_label("Your text").input_value()) == ([], "")


@pytest.mark.parametrize(
    ("name", "kind", "content", "message"),
    [
        ("old.srt", "text/plain", "café".encode("cp1252"), "Save it as UTF-8"),
        ("talk.mp3", "audio/mpeg", b"ID3\x04\x00\xff" * 400_000, "is a recording"),
        ("talk.docx", "application/zip", b"PK\x03\x04\x00\xff", "not a text file"),
        ("cut.json", "text/plain", b'{"text": "a b",\n"segments": [', "cut.json, line 2"),
        ("a.json", "text/plain", b'{"a": 1}', "none of its fields holds text"),
        (
            "soir.txt",
            "text/plain",
            "le soir on va dormir et le matin nous allons à la gare avec les enfants".encode(),
            "French",
        ),
    ],
)
def test_what_cannot_be_read_gets_a_message_in_the_page_s_own_words(page, name, kind, content, message):
    choose(page, name, content, kind)
    expect(page.get_by_role("alert")).to_contain_text(message)
    assert "--" not in page.get_by_role("alert").text_content()


def test_what_is_refused_for_its_kind_can_be_read_as_plain_text(page):
    page.get_by_label("Your text").fill("<html><body>hello sarah</body></html>")
    expect(page.get_by_role("alert")).to_contain_text("HTML")
    button(page, "Read it as plain text").click()
    expect(page.locator("#restored")).to_contain_text("Sarah")


def test_a_server_that_fails_at_load_or_later_can_be_tried_again(page):
    with intercepted(page, lambda route: route.abort(), "**/health"):
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        button(page, "a headline").click()
    with intercepted(page, lambda route: route.fulfill(status=503, json={"error": "too many"})):
        button(page, "Try again").click()
        expect(page.get_by_role("alert")).to_have_text("Too many.")
    button(page, "Try again").click()
    with intercepted(page, lambda route: route.fulfill(status=502, body="Bad gateway"), "**/tag"):
        page.get_by_text("Parts of speech").click()
        expect(page.locator("#tags-failed")).to_contain_text("does not answer")
    button(page, "Try the tags again").click()
    expect(page.locator("#count")).to_have_text("8 tokens")
