"""Token F1, sentence F1 and speed of the tokenizers. Writes results/tokenizer.json.

Usage: python benchmarks/tokenizer.py [dev|test]
"""

import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from casetag.corpora.registry import load_corpus
from casetag.files import write_json
from casetag.provenance import environment
from casetag.text.casing import as_written, lower
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import Offsets, Tokenizer

RESULTS = Path(__file__).parents[1] / "results" / "tokenizer.json"
SENTENCES_IN_A_PARAGRAPH = 5


class Paragraph(NamedTuple):
    """Running text, and the corpus's own sentences and tokens in it."""

    text: str
    sentences: list[list[Offsets]]


def align(texts: Iterable[str], sentences: Iterable[Sequence[str]]) -> Paragraph:
    """Join the sentences' texts with spaces, and find each token."""
    text, end = " ".join(texts), 0
    found: list[list[Offsets]] = []
    for tokens in sentences:
        found.append([])
        for token in tokens:
            start = text.index(token, end)
            end = start + len(token)
            found[-1].append((start, end))
    return Paragraph(text, found)


def english_paragraphs(sentences: Iterable[Sentence]) -> list[Paragraph]:
    """The paragraphs of a CoNLL-U corpus, from its `# text` lines."""
    groups: list[list[Sentence]] = []
    for sentence in sentences:
        if not groups or any(line.startswith(("# newdoc", "# newpar")) for line in sentence.source_lines):
            groups.append([])
        groups[-1].append(sentence)
    return [align(map(_raw_text, group), [sentence.tokens for sentence in group]) for group in groups]


def _raw_text(sentence: Sentence) -> str:
    return next(line.removeprefix("# text = ") for line in sentence.source_lines if line.startswith("# text = "))


def indonesian_paragraphs(sentences: Sequence[Sentence]) -> list[Paragraph]:
    """The corpus has no raw text, so its tokens are joined again as people write them."""
    paragraphs = []
    for first in range(0, len(sentences), SENTENCES_IN_A_PARAGRAPH):
        group = [sentence.tokens for sentence in sentences[first : first + SENTENCES_IN_A_PARAGRAPH]]
        surfaces = [["nya" if token == "-nya" else token for token in tokens] for tokens in group]
        paragraphs.append(align(map(_running_text, group), surfaces))
    return paragraphs


def _running_text(tokens: Sequence[str]) -> str:
    # Tabs part the tokens, because a token may hold spaces.
    text = re.sub(r"\t-nya(?=\t|$)", "nya", "\t".join(tokens))
    text = re.sub(r"""(?<![^\t])(["'])\t(.*?)\t\1(?![^\t])""", r"\1\2\1", text)
    text = re.sub(r"\t([-/])\t", r"\1", text)
    return re.sub(r"\t(?=[.,;:!?%)])|(?<=\()\t", "", text).replace("\t", " ")


def _f1(gold: set[tuple[int, int, int]], found: set[tuple[int, int, int]]) -> float:
    return round(200 * len(gold & found) / (len(gold) + len(found)), 2)


def score(tokenizer: Tokenizer, paragraphs: Sequence[Paragraph], casing: Callable[[str], str]) -> dict[str, float]:
    """F1 in percent. A token or sentence counts only if both of its ends are right."""
    gold = [paragraph.sentences for paragraph in paragraphs]
    found = [tokenizer.sentences(casing(paragraph.text)) for paragraph in paragraphs]
    tokens, sentences = [], []
    for side in (gold, found):
        numbered = [(number, sentence) for number, paragraph in enumerate(side) for sentence in paragraph]
        tokens.append({(number, *token) for number, sentence in numbered for token in sentence})
        sentences.append({(number, sentence[0][0], sentence[-1][1]) for number, sentence in numbered})
    return {"token_f1": _f1(*tokens), "sentence_f1": _f1(*sentences)}


def tokens_per_second(tokenizer: Tokenizer, paragraphs: Sequence[Paragraph]) -> int:
    """In CPU time, on one pass over text that the tokenizer has not cached."""
    text = "\n\n".join(paragraph.text for paragraph in paragraphs)
    start = time.process_time()
    tokens = sum(map(len, tokenizer.sentences(text)))
    return int(round(tokens / (time.process_time() - start), -3))


def measure(tokenizer: Tokenizer, scored: Sequence[Paragraph], timed: Sequence[Paragraph]) -> dict[str, object]:
    """One tokenizer's entry in the results."""
    return {
        "as_written": score(tokenizer, scored, as_written),
        "lowercased": score(tokenizer, scored, lower),
        "tokens_per_second": tokens_per_second(tokenizer, timed),
    }


def main(split: str = "test") -> None:
    """Score English on `split`, and Indonesian on dev. Speed is measured on the training text."""
    ewt, idn = load_corpus("ud-en-ewt"), load_corpus("idn-1")
    learned = LearnedTokenizer.fit(sentence.tokens for sentence in idn.train)
    assert learned is not None
    results = {
        f"ud-en-ewt {split}": measure(
            Tokenizer(), english_paragraphs(getattr(ewt, split)), english_paragraphs(ewt.train)
        ),
        "idn-1 dev": measure(learned, indonesian_paragraphs(idn.dev), indonesian_paragraphs(idn.train)),
    }
    for name, result in results.items():
        print(name, result)
    if split == "test":
        write_json(RESULTS, {**results, **environment()})


if __name__ == "__main__":
    main(*sys.argv[1:])
