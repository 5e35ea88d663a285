"""Tell a file's format from its opening lines, reading as little as will do: a pipe may be waiting for an answer."""

import re
from collections.abc import Iterator
from itertools import accumulate, dropwhile, islice

from casetag.corpora.formats import conllu, tables, treebank, webanno
from casetag.corpora.formats.labels import TOKEN_NAMES, holds_spans, is_span_tag, looks_like_tag, most, plain_name
from casetag.corpora.formats.layout import DOCUMENT_START, cells_at, counts_tokens, is_header, usual_width
from casetag.corpora.formats.raw_text import is_prose
from casetag.corpora.formats.source import Source, split_spaces
from casetag.lines import without_ends
from casetag.transcripts import fields
from casetag.transcripts.csv_text import opening_rows
from casetag.transcripts.formats.table import Table, find_layout
from casetag.transcripts.json_text import OPENS_JSON
from casetag.transcripts.reading import certain_format
from casetag.transcripts.source import Source as TextSource

RAW_TEXT = "text"
#: How many lines of what may be raw text are asked whether they look like rows.
CHECKED_LINES = 20

_NEVER_PROSE = re.compile(
    r"""\[?\{.*"(?:tokens|words)"\s*:\s*\[
      | \#\ ?(?:newdoc|newpar|(?:sent_id|text|global\.columns|generator|FORMAT|id\s+\S+\s+\w+|id)\ ?=)
      | 1(?:-\d)?(?:\t[^\t]+){9,}$
      | -DOCSTART-
      | \(\ ?\((?:S|SINV|SQ|SBARQ|NP|FRAG)\b | \((?:ROOT|TOP|S)\ \([A-Z]""",
    re.VERBOSE,
)
_ROW = re.compile(
    r"""[^\t]{1,40}(?:\t[^\t ]+)*\t(?:[A-Z][A-Z$-]{0,15}|[BIESLU]-\w+)
      | (?:\S+\ )+[BI]-[A-Z]+ | (?:\S+\ ){1,3}O
      | (?:[^\s|]+(?:\|[^\s|a-z\d]+)+(?:\ +|$)){2,}
      | (?:\S+/[^\s/a-z\d]+\ +)+\S+/[^\s/a-z\d]+""",
    re.VERBOSE,
)
_JSON = re.compile(r'(\[\s*+)*+(\{\s*"[^"\t]*"\s*:|(?<=[\[\s])"(?:[^"\\\t]|\\.)*+"\s*,\s*[{\[])')
_LIST_CELLS = re.compile(r"""(?:^|[,;\t])"?\[\s*(?:['({\[]|"").*\]"?(?:$|[,;\t])|^\[".*\]\t\[""")
# The look-ahead rules out word/TAG text that opens with the pair (/(.
_TREE = re.compile(r"(?!\(/)(?:\(\s*+[^\s()]*+\s*+)+?\([^\s()]++\s++[^\s()]++\s*+\)")
_TOKEN_LIST = re.compile(r'"(?:tokens|words)"\s*:\s*\[\s*(?:"|(?P<empty>\]))')
_OPENING_CHARACTERS = 2_000
_NOT_CONTENT = ("#", "```", treebank.COPYRIGHT_BANNER)


def is_row(line: str) -> bool:
    """Whether a line looks like a token with its tag, like word/TAG pairs, or like the header of a table of tokens."""
    if len(line) > _OPENING_CHARACTERS // 2:
        return False
    cells = re.split("[,;|\t]", line)
    return _ROW.fullmatch(line.strip()) is not None or (len(cells) > 1 and ", " not in line and is_header(cells))


def corpus_format(source: TextSource) -> str | None:
    """The format of a file that is a corpus of tokens, or `None` for text, a transcript or a table of texts.

    It uses up no line, and reads past the first only if that could open a corpus.
    """
    if next(source.peek(), None) is None or not source.has_content():
        return None  # A pipe's blank line is answered at once.
    lines = dropwhile(lambda line: not line[1].strip(), without_ends(source.peek()))
    file = Source(source.name or "", lines)
    first = next(file.peek(), (0, ""))[1][:10_000].strip()
    if source.fields or not first:
        return None
    if OPENS_JSON.match(first):
        text = first if first.endswith("}") else "".join(source.opening())
        tokens = _TOKEN_LIST.search(text)
        is_speech = not tokens or '"timestamps"' in text or (tokens["empty"] and re.search('"(?:start|text)', text))
        return None if is_speech else "jsonl"
    format = detect_format(file, may_be_prose=True)
    if format in ("conllu", "treebank", "webanno"):
        return format
    return None if format in (RAW_TEXT, "tokens") or certain_format(source) or _is_table_of_texts(source) else format


def _is_table_of_texts(source: TextSource) -> bool:
    """A table is a corpus only if it has tags or lists beside its words, or numbers its sentences."""
    layout = find_layout(list(source.opening()), is_sure=source.suffix in Table.suffixes)
    if not layout or not layout.names or not is_header(layout.names):
        return False
    names, columns = list(map(plain_name, layout.names)), list(zip(*layout.rows, strict=True))
    if any(most(cells, lambda cell: cell.startswith("[")) or holds_spans(" ".join(cells).split()) for cells in columns):
        return False
    words = next((columns[names.index(name)] for name in TOKEN_NAMES if name in names), ())
    has_tags = any(most(cells, looks_like_tag) for cells in columns if cells is not words)
    is_annotated = has_tags or any(name.startswith(("sent", "tag", "pos", "upos")) for name in names)
    return 3 * sum(map(fields.is_prose, words)) > len(words) + has_tags or not is_annotated


def detect_format(source: Source, *, may_be_prose: bool = False) -> str:
    """Name the format. JSON Lines, CoNLL-U and trees show at once; the others need the whole look-ahead.

    With `may_be_prose` the answer is `RAW_TEXT`, at once, unless the first line could open a corpus.
    """
    if may_be_prose and not _opens_a_corpus(line for _, line in source.peek()):
        return RAW_TEXT
    if next(source.peek(), (0, ""))[1].startswith(webanno.SIGNATURE):
        return "webanno"
    if declared := source.declared_columns():
        return "conllu" if tuple(map(str.lower, declared[:10])) == conllu.FIELDS else "conll"
    opening = (line.strip()[:_OPENING_CHARACTERS] for _, line in source.peek())
    content = (line for line in opening if line and not line.startswith(_NOT_CONTENT))
    first = next(content, "")
    if conllu.is_first_row(first):
        return "conllu"
    if first.strip("[{ ") == "" or first.startswith("("):
        starts = accumulate(islice(content, 30), "{} {}".format, initial=first)
        first = next((start for start in starts if _JSON.match(start) or _TREE.match(start)), first)
    if _JSON.match(first):
        return "jsonl"
    if _TREE.match(first):
        return "treebank"

    sample = [line[:_OPENING_CHARACTERS] for line in source.sample() if not line.startswith(treebank.COPYRIGHT_BANNER)]
    sample = [line for line in sample if not line.startswith(("#", DOCUMENT_START))] or sample
    if not sample:
        return "conll"
    if most(sample, _JSON.match):
        return "jsonl"
    if any(_LIST_CELLS.search(line) for line in sample[:2]) and not most(sample, _ROW.fullmatch):
        return "csv"
    if treebank.find_separator(sample):
        return "wordtag"
    if is_row(sample[0]) and not _ROW.fullmatch(sample[0]) and "\t" not in sample[0]:
        return "csv"
    if source.task and source.task.learns_from_text and is_prose(source) and not _is_table(source, sample):
        source.say("it is read as raw text; pass --input tokens if it is tokenised", warn=False)
        return RAW_TEXT
    if tables.has_tabs(source):
        return "tokens" if _is_table_of_sentences(source, sample) else "conll"
    if _is_csv(source, sample):
        return "csv"
    return "conll" if _is_space_separated(source, sample) else "tokens"


def _opens_a_corpus(lines: Iterator[str]) -> bool:
    first = next(lines, "")[:10_000]
    if _NEVER_PROSE.match(first):
        return True
    if not _ROW.fullmatch(first[:_OPENING_CHARACTERS].strip()):
        return is_row(first)
    others = [line for line in islice(lines, CHECKED_LINES - 1) if line.strip()]
    return 0 < len(others) <= 2 * sum(map(is_row, others))


def _is_table(source: Source, sample: list[str]) -> bool:
    """Abbreviations can make a table of tokens pass for prose."""
    short = most(
        sample, lambda line: not line.endswith((".", "?", "!")) and looks_like_tag(re.split("[\\s,;|]", line)[-1])
    )
    return short or tables.has_tabs(source)


def _is_table_of_sentences(source: Source, sample: list[str]) -> bool:
    """Tokens and notes can hold spaces, but a table of tokens has short ones beside its tags."""
    rows = [line.split("\t") for line in sample]
    if is_header(rows[0], source.column):
        return False
    columns = [cells_at(rows, index) for index in range(usual_width(rows))]
    words = next((cells for cells in columns if not most(cells, str.isdecimal)), [])
    return most(words, lambda cell: cell.strip().count(" ") >= (3 if source.labelled else 2)) and (
        not source.labelled or most(columns[-1], lambda cell: " " in cell.strip())
    )


def _is_csv(source: Source, sample: list[str]) -> bool:
    delimiter = tables.find_delimiter(sample)
    if 2 * sum(delimiter in line for line in sample) < len(sample):
        return any(delimiter in line and is_header(line.split(delimiter)) for line in sample[:-1][:20])
    rows = [next(iter(opening_rows([line], delimiter)), []) for line in sample]
    if any(len(row) > 1 and is_header(row, source.column) for row in rows[:20]):
        return True
    last_cells = [filled[-1] if len(filled := list(filter(None, row))) > 1 else "" for row in rows if any(row)]
    single_words = sum(bool(cell) and " " not in cell for cell in last_cells)
    return 0 < len(last_cells) <= 2 * single_words and (source.labelled or most(last_cells, looks_like_tag))


def _is_space_separated(source: Source, sample: list[str]) -> bool:
    """Columns, as against sentences. Where labels are optional the evidence must be stronger."""
    rows = list(map(split_spaces, sample))
    width = usual_width(rows)
    columns = [cells_at(rows, index) for index in range(1, width)]
    # In a file of sentences the commonest length may be one word, though few lines have it.
    if 2 * sum(len(row) == 1 for row in rows) > len(rows) or any(most(cells, is_span_tag) for cells in columns):
        return True
    if 2 * sum(len(row) == width for row in rows) < len(rows):
        return False
    has_tags = any(most(cells, looks_like_tag) for cells in columns)
    if width == 2 and (has_tags or source.labelled or counts_tokens(cells_at(rows, 0))):
        return True
    if not any(not line.strip() for _, line in source.peek()):
        return has_tags and source.labelled
    # Tags in lower case give themselves away by repeating.
    repeats = any(4 * len(set(cells)) <= len(cells) and most(cells, str.isalpha) for cells in columns)
    return (has_tags or (repeats and (source.labelled or width == 2))) and (
        source.labelled or not most(sample, str.isupper)
    )
