"""The page, in Chromium."""

import pytest
from playwright.sync_api import expect

from casetag.limits import REQUEST_BYTES
from scripts.screenshot import CHROMIUM, chromium

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium")]
expect.set_options(timeout=60_000)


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


def assert_shows(page, document):
    expect(page.locator("#restored")).to_have_js_property("textContent", document.truecased)
    marks = page.locator("mark").evaluate_all("marks => marks.map(mark => [mark.textContent, mark.dataset.label])")
    assert marks == [[document.truecased[entity.start : entity.end], entity.label] for entity in document.entities]
    assert page.locator(".token > *").all_text_contents() == [
        text for token in document for text in (token.truecased, token.upos, token.xpos)
    ]
    assert page.locator(".sentence").count() == len(document.sentences)


def test_pasted_text_shows_its_capitals_entities_and_tags(page, tagger):
    text = "😀 𝐀 met Sarah in new york.\nthe summit  was in İzmir"
    page.get_by_label("Your text").fill(text)
    assert tagger(text).entities
    assert_shows(page, tagger(text))
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == tagger(text).truecased
    page.get_by_label("Your text").fill("")
    expect(page.locator("#reading")).to_be_hidden()


def test_the_samples_and_the_switch_work(page, tagger):
    page.get_by_role("button", name="a headline").click()
    assert_shows(page, tagger(page.get_by_label("Your text").input_value()))
    text = "a wORD iN oDD cASE"
    page.get_by_label("Your text").fill(text)
    assert_shows(page, tagger(text))
    page.get_by_label("keep typed capitals").uncheck()
    assert_shows(page, tagger(text, keep_capitals=False))


def test_markup_stays_text(page, tagger):
    text = '<img src=x onerror="document.title=1"> </p><script>document.title=2</script> &amp; <i>a</i>'
    page.get_by_label("Your text").fill(text)
    assert_shows(page, tagger(text))
    assert (page.locator("main :is(img, script, i)").count(), page.title()) == (0, "casetag")


def test_a_long_word_does_not_widen_a_phone_s_page(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_label("Your text").fill("x" * 300)
    expect(page.locator("#count")).to_have_text("1 token")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_errors_are_shown(page):
    # Hidden, since laying out so much text takes the browser seconds.
    page.evaluate(f"byId('text').hidden = true; byId('text').value = 'a'.repeat({REQUEST_BYTES})")
    page.get_by_label("keep typed capitals").click()
    expect(page.get_by_role("alert")).to_contain_text("at most 2,000,000 bytes")
    with page.route("**/tag", lambda route: route.abort()):
        page.get_by_role("button", name="a headline").click()
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
