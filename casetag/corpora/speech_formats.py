"""The file formats of the speech corpora, each read as `Word`s with the mark that follows them."""

import csv
import hashlib
import json
import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from math import nan
from pathlib import Path
from typing import NamedTuple

from casetag.errors import InputError
from casetag.text.marks import STOPS, mark_label

CLITIC = re.compile(r"(?i)['’](s|m|d|re|ve|ll)|n['’]t")
_NOT_A_WORD = re.compile(r"<.*>|\{.*\}|.*-|\W*")
_INITIALS = re.compile(r"\.\w\.")
_TITLES = frozenset(["Mr.", "Mrs.", "Ms.", "Dr."])
_ENTITY_TYPES = {"PERSON": "PER", "GPE": "LOC", "YEAR": "DATE"}

_ROLE = re.compile(r"(?m)^\s*\w+:")
_FEWEST_CLINICAL_WORDS = 20

_EPISODE = re.compile(
    r"[^/]+/(afk|backstage|brainscience|founderstalk|friends|gotime|jsparty|news|podcast|practicalai|rfc|shipit"
    r"|spotlight)/[^/]+\.md"
)
_EPISODES_SHA256 = "375ca9dd68621a961eede13c3393cacdcc07c400143a58ee71098be5233842aa"
_MARKDOWN_ASIDE = re.compile(r"\*\*[^*\n]*:\*\*|\\\[.*?\]|(?<=\])\(http\S*?\)")
_UNSPOKEN = re.compile(r'["“”()[\]*`\\]')
_DASH = re.compile(r"(?<=\w) [-–—] ")


class Word(NamedTuple):
    """A word as written, and the label of the mark after it.

    Where the corpus has them, it also has its entity types, its start and end in seconds, and its speaker.
    """

    text: str
    mark: str = "O"
    types: frozenset[str] = frozenset()
    start: float = nan
    end: float = nan
    speaker: str = ""


def _spoken(words: Iterable[Word]) -> list[Word]:
    """Without tags such as `<inaudible>` and words broken off. A mark after one goes to the word before."""
    kept: list[Word] = []
    for word in words:
        if word.text.isalnum() or not _NOT_A_WORD.fullmatch(word.text) or word.text in ("&", "%", "$"):
            kept.append(word)
        elif kept and word.mark != "O" and kept[-1].mark in ("O", "COMMA"):
            kept[-1] = kept[-1]._replace(mark=word.mark)
    return kept


def _joined(words: Iterable[Word]) -> list[Word]:
    """With each clitic joined to its word, as any recogniser writes it."""
    kept: list[Word] = []
    for word in words:
        if kept and CLITIC.fullmatch(word.text):
            kept[-1] = Word(kept[-1].text + word.text, word.mark)
        else:
            kept.append(word)
    return kept


def _written(text: str) -> Iterator[Word]:
    """The words of text in which each mark is written after its word."""
    for chunk in text.split():
        if chunk.isalnum():
            yield Word(chunk)
        elif chunk in _TITLES:
            yield Word(chunk[:-1])
        else:
            bare = chunk.rstrip(",?!;:…") if _INITIALS.search(chunk) else chunk.rstrip(",.?!;:…")
            yield Word(bare, mark_label(chunk[len(bare) :]))


def read_nlp(file: Path, entity_file: Path | None = None) -> list[Word]:
    """A transcript in Rev's format: a row for each word, with columns cut by `|`."""
    entities = json.loads(entity_file.read_bytes()) if entity_file else {}

    def word(row: dict[str, str]) -> Word:
        keys = re.findall(r"\d+", row["wer_tags"]) if entities else []
        # A few rows name an entity that their call's file lacks.
        types = (entities[key]["entity_type"] for key in keys if key in entities)
        start, end = (float(row[name] or nan) for name in ("ts", "endTs"))
        renamed = frozenset(_ENTITY_TYPES.get(kind, kind) for kind in types)
        return Word(row["token"], mark_label(row["punctuation"]), renamed, start, end, row["speaker"])

    with file.open(encoding="utf-8", newline="") as rows:
        return _spoken(map(word, csv.DictReader(rows, delimiter="|", quoting=csv.QUOTE_NONE)))


def read_qmsum(file: Path) -> Iterator[list[Word]]:
    """Each turn of each meeting that is neither broken off nor left unfinished."""
    for line in file.read_bytes().splitlines():
        for turn in json.loads(line)["meeting_transcripts"]:
            # `T_V_` is how letters that were spoken one by one are written.
            text = turn["content"].replace(" - ", "-").replace("_", "")
            words = _joined(_spoken(_written(text)))
            if words and words[-1].mark in STOPS and text.count("{disfmarker}") * 40 <= len(words):
                yield words


def read_snips(file: Path) -> Iterator[list[Word]]:
    """Each request, with the names of its slots as entity types."""
    (requests,) = json.loads(file.read_text(encoding="utf-8", errors="replace")).values()
    for request in requests:
        text = "".join(part["text"] for part in request["data"])
        slots = [part.get("entity") for part in request["data"] for _ in part["text"]]
        types = (frozenset(filter(None, [slots[chunk.start()]])) for chunk in re.finditer(r"\S+", text))
        yield _spoken(word._replace(types=slot) for word, slot in zip(_written(text), types, strict=True))


def read_iwslt(file: Path) -> Iterator[list[Word]]:
    """All the talks of a file as one, from a word and its mark's label on each row."""
    rows = (line.split("\t") for line in file.read_text(encoding="utf-8", errors="replace").splitlines())
    yield _spoken(_joined(Word(row[0], row[1]) for row in rows if len(row) == 2))


def read_mts(file: Path, column: str) -> Iterator[list[Word]]:
    """Each `dialogue` of MTS-Dialog, without its speakers' labels, or each `section_text`, which is a note."""
    with file.open(encoding="utf-8", newline="") as rows:
        for row in csv.DictReader(rows):
            text = _ROLE.sub(" ", row[column]) if column == "dialogue" else row[column]
            if len(words := _spoken(_written(_UNSPOKEN.sub("", text)))) >= _FEWEST_CLINICAL_WORDS:
                yield words


def read_sgd(file: Path) -> Iterator[list[Word]]:
    """Each dialogue, less the turns whose writer did not trouble with a first capital and a last stop."""
    for dialogue in json.loads(file.read_bytes()):
        turns = (_spoken(_written(_UNSPOKEN.sub("", turn["utterance"]))) for turn in dialogue["turns"])
        careful = (one for one in turns if one and not one[0].text.islower() and one[-1].mark in STOPS)
        if words := [word for turn in careful for word in turn]:
            yield words


def _episodes(archive: Path) -> dict[str, bytes]:
    """Each episode's Markdown. The bytes of GitHub's archive may change, so it is these that have a checksum."""
    try:
        with tarfile.open(archive) as opened:
            files = ((entry.name, opened.extractfile(entry)) for entry in opened if _EPISODE.fullmatch(entry.name))
            episodes = {name.partition("/")[2]: file.read() for name, file in files if file}
    except (tarfile.TarError, zlib.error, EOFError) as error:
        raise InputError(f"the archive cannot be unpacked ({error}); delete it or replace it", archive) from None
    episodes = dict(sorted(episodes.items()))
    if hashlib.sha256(b"".join(episodes.values())).hexdigest() != _EPISODES_SHA256:
        raise InputError("these are not the transcripts that casetag expects; delete or replace the archive", archive)
    return episodes


def markdown_words(text: str) -> list[Word]:
    """An episode of Changelog without its speakers, times, notes and links. A dash counts as a comma."""
    return _spoken(_written(_DASH.sub(", ", _UNSPOKEN.sub("", _MARKDOWN_ASIDE.sub("", text)))))


def read_changelog(archive: Path) -> Iterator[list[Word]]:
    """Each episode in an archive of Changelog's repository."""
    return filter(None, (markdown_words(text.decode()) for text in _episodes(archive).values()))
