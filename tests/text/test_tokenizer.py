import re
import subprocess
import sys
import time
import tracemalloc
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag.errors import LimitError
from casetag.languages.indonesian import INDONESIAN
from casetag.text import scanner
from casetag.text.casing import lower, title, upper
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.text.tokenizer import LONGEST_SENTENCE, Tokenizer, is_verbatim

ENGLISH = Tokenizer()
LEARNED = LearnedTokenizer(INDONESIAN, units=["rumah sakit", "a a", "ke-2"], clitics={"nya": None, "ku": ["buku"]})
both_tokenizers = pytest.mark.parametrize("tokenizer", [ENGLISH, LEARNED], ids=["english", "learned"])

FAMILY = "👨\u200d👩\u200d👧"
FRAGMENTS = [
    *"aAdDsSéİßΣ1.,!?'’\"()-@#/:; \n\t\r\0\xa0\u0301\u200b\u200d\ufeff\ufe0f\ud800👍🏽🇳",
    *["n't", "Dr.", "no.", "The", "said", "http://", ".com", "nya", "rumah", " sakit", "gonna", "\n\n", ". ", ":)"],
]
texts = st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


def offsets(tokenizer, text):
    return [token for sentence in tokenizer.sentences(text) for token in sentence]


def words(text):
    return [text[start:end] for start, end in offsets(ENGLISH, text)]


def sentences(text):
    return [text[sentence[0][0] : sentence[-1][1]] for sentence in ENGLISH.sentences(text)]


@pytest.mark.parametrize(
    "cut",
    [
        "i do|n't|, ca|n't and wo|n’t",
        "gon|na wan|na can|not do|nt i|m",
        "she|'d|'ve taken tom|’s and the dogs|' bowls",
        "do n't , it 's",
        "well its ill o'clock O'Brien",
        "a well|-|known e-mail from non-native co-workers",
        "at 5|pm or 5:30|p.m. on the 3rd in the 1990s",
        "$|1,000.50|, 20|% and 10|kg",
        "call 713-555-0199 by 11/28/2000|, pages 4|-|12",
        "dr. j. smith of at&t in the u.s.|, etc.",
        "no. 5 said no|.",
        "so do i|.",
        "tell 'em v1.2 has x|=|o",
        "wait|...|what|?! --|yes|/|no",
        '"|(|hi|)|"',
        "'|so|' he said",
        "see (|http://a.org/x_(y)?q=1&r=2|)|, www.a.org|. or a.org/b|!",
        "ask <|jo.o'neil+x@mail.a.org|>|, @jo_1|'s #tag2|, #|1",
        r"open ~/a/B.txt|, /usr/bin|, C:\Temp\x or src/main.py|.",
        "good|:) <3 :-D",
        f"hi|{FAMILY}|👍🏽|🇳🇴|🇸🇪|1\ufe0f\u20e3|❤\ufe0f|ok",
        "cafe\u0301|, İzmir|, नमस्ते|!",
        "\ufeffhy\xadphen\u200b|next \u200b a\0",
    ],
)
def test_cuts(cut):
    assert words(cut.replace("|", "")) == cut.replace("|", " ").split(" ")


@pytest.mark.parametrize(
    "expected",
    [
        ["it rained.", "we left!", "did you?", "no"],
        ['he said "go."', '"no," i said.'],
        ['"why?" she said.', "then she left."],
        ['she asked "why?"', "nobody knew."],
        ["dr. j. k. smith left the u.s. army at 5 p.m. today."],
        ["it is no. 1 here.", "i said no.", "so did i.", "fine."],
        ["We left the U.S.", "Then it rained on the U.S. Army and Dr. Who."],
        ["well... maybe (or not!) later."],
        ["(it was late.)", "we left. :)", "bye"],
        ["1. mix it.", "wait."],
        ["smith et al. said so.", "ask al.", "see ibid. for more"],
        ["It is in Smith et al.", "They agree with Lee et al. (2020) and Kim et al. Science says."],
        ["see a.org.", "it costs 3.50."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "expected",
    [
        ["hey", "are you there", "call me."],
        ["we walked for a long while along the river until it got\ndark and then we went home."],
        ["this one is a long line of chat that has no stop at its end", "and here comes another"],
        ["ann: this one is a long line of chat with no stop at its end", "bob: i see."],
        ["a heading", "we walked for a long while along the river until dark."],
        ["we saw the\nriver"],
    ],
)
def test_a_line_end_ends_a_sentence_unless_the_line_was_wrapped(expected, line_end):
    expected = [sentence.replace("\n", line_end) for sentence in expected]
    assert sentences(line_end.join(expected)) == expected


def test_a_full_stop_with_no_space_after_it_ends_a_sentence_only_before_a_likely_start():
    assert sentences("ok.then try os.path") == ["ok.", "then try os.path"]


def test_a_blank_line_always_ends_a_sentence():
    assert sentences("ask dr.\n \nsmith and the\n\nrest") == ["ask dr.", "smith and the", "rest"]


@pytest.mark.parametrize("text", ["", " \n\t\xa0"])
def test_blank_text_has_no_sentences(text):
    assert ENGLISH.sentences(text) == []


@both_tokenizers
@given(text=texts)
def test_every_non_space_character_is_in_exactly_one_token(tokenizer, text):
    assert all(tokenizer.sentences(text))
    position = 0
    for start, end in offsets(tokenizer, text):
        assert position <= start < end <= len(text)
        assert not text[position:start].strip()
        assert text[start:end] == text[start:end].strip()
        assert tokenizer.form(text[start:end])
        position = end
    assert not text[position:].strip()


@both_tokenizers
@given(text=texts)
def test_case_moves_no_boundary(tokenizer, text):
    assert offsets(tokenizer, text) == offsets(tokenizer, lower(text)) == offsets(tokenizer, title(text))
    assert tokenizer.sentences(upper(text)) == tokenizer.sentences(lower(text))


@both_tokenizers
@pytest.mark.parametrize(
    "unit",
    ["a", "a ", ".", ". ", "?!", '." ', "a.", "a-", "a'", "a_", "1,", "/a", "(", "a@", "no. 1 ", "a\n", "🇳", "\u0301"],
)
def test_time_is_linear(tokenizer, unit):
    def seconds(repeats):
        start = time.process_time()
        tokenizer.sentences(unit * repeats)
        return time.process_time() - start

    # Quadratic time would make this ratio 400.
    assert seconds(10_000) < 100 * seconds(500) + 0.1


@both_tokenizers
@pytest.mark.parametrize(
    "unit", ['"why?" she said. see no. 5 of rumah sakitnya... ', "(.\"',)-:/", "é,", "a b\n", "a "]
)
def test_a_long_text_is_read_in_windows_with_the_same_result(tokenizer, unit, monkeypatch):
    monkeypatch.setattr("casetag.text.tokenizer.LONGEST_SENTENCE", 50)
    monkeypatch.setattr("casetag.text.tokenizer._WINDOW", 101)
    monkeypatch.setattr("casetag.text.scanner._BLOCK", 7)
    text = unit * 300
    whole = [one[at : at + 50] for one in tokenizer.sentences(text) for at in range(0, len(one), 50)]
    assert list(tokenizer.iter_sentences(text)) == whole


@pytest.mark.parametrize("unit", ["(.\"',)-:/", "ab ", "a\n"])
def test_the_first_sentence_needs_little_memory_beyond_the_text(unit):
    text = unit * (200_000 // len(unit))
    tracemalloc.start()
    first = next(ENGLISH.iter_sentences(text))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(first) <= LONGEST_SENTENCE
    assert peak < 5_000_000


@pytest.mark.parametrize("unit", ["b", "\u0301"])
def test_a_token_past_the_limit_is_refused_in_little_memory(unit):
    tracemalloc.start()
    with pytest.raises(LimitError, match="at most 1,000,000"):
        list(ENGLISH.iter_sentences("a b" + unit * 1_000_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000


def test_a_letter_with_many_accents_is_normalised_in_short_parts(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text))
    form = ENGLISH.form("e" + "\u0301\u0316" * 15_000)
    assert (form[0], len(form), max(lengths)) == ("é", 30_000, 256)


@pytest.mark.parametrize(
    "token", ["HTTP://a.org/B", "Jo@a.org", "@Jo", "#TBT", ":D", "xD", FAMILY, "~/Notes", r"C:\Temp", "README.md"]
)
def test_verbatim_tokens(token):
    assert is_verbatim(token)


@pytest.mark.parametrize("token", ["", "paris", "u.s.", "n't", "e-mail", "at&t", "w/o", "3rd", "#", "@", "é"])
def test_ordinary_tokens_are_not_verbatim(token):
    assert not is_verbatim(token)


@pytest.mark.parametrize(
    ("surface", "form"),
    [
        ("N’t", "N't"),
        ("“", '"'),
        ("\ufeffhy\xadphen", "hyphen"),
        ("e\u0301", "é"),
        ("\u200b", "\u200b"),
        (FAMILY, FAMILY),
    ],
)
def test_form(surface, form):
    assert ENGLISH.form(surface) == form


def test_ascii_text_does_not_import_regex():
    program = "import sys, casetag.text.tokenizer as t; t.Tokenizer().sentences('a, b'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "regex" not in modules.split()


@pytest.mark.real_data
@pytest.mark.parametrize("casing", [str, lower])
def test_token_f1_on_ewt(casing):
    from benchmarks.tokenizer import english_paragraphs, score
    from casetag.corpora.registry import load_corpus

    assert score(ENGLISH, english_paragraphs(load_corpus("ud-en-ewt").test), casing)["token_f1"] >= 98


def test_the_shortcut_for_latin_text_gives_the_skeleton_of_unicode_s_rules(monkeypatch):
    text = "".join(filter(scanner._SIMPLE.fullmatch, map(chr, range(0x3000))))
    stand_ins, starts = scanner.skeleton(text)
    monkeypatch.setattr(scanner, "_SIMPLE", re.compile("(?!)"))
    monkeypatch.setattr(scanner, "_stand_in", scanner._stand_in.__wrapped__)
    expected, expected_starts = scanner.skeleton(text)
    assert len(text) > 700
    assert (stand_ins, list(starts)) == (expected, list(expected_starts))
