"""Find the user's own copies of the corpora that cannot be downloaded."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from casetag.corpora.download import NLTK_FOLDER, data_folders, places
from casetag.errors import MissingDataError

_PTB_FOLDER = re.compile(r"ptb.?3?|(penn.?)?treebank.?[23]|penn.?treebank|ldc99t42|ldc95t7|wsj", re.IGNORECASE)
_WSJ_FILE = re.compile(r"wsj_(\d\d)(\d\d)\.(mrg|pos)(\.gz)?", re.IGNORECASE)
_CONLL2003_FOLDER = re.compile(r"conll.?(20)?03", re.IGNORECASE)
_CONLL2003_SPLITS = tuple(
    re.compile(rf"(eng\.)?({names})(\.(txt|conll|iob2?|bio|tsv))?(\.gz)?", re.IGNORECASE)
    for names in ("train", "testa|valid|validation|dev", "testb|test")
)


def _copies(name: re.Pattern[str]) -> Iterator[list[Path]]:
    """The files of each folder with such a name, in a data folder or among NLTK's corpora."""
    for parent in data_folders() + places(f"{NLTK_FOLDER}/corpora"):
        try:
            folders = sorted(folder for folder in parent.iterdir() if name.fullmatch(folder.name))
        except OSError:
            continue
        for folder in folders:
            # A licensed corpus is often linked in from elsewhere, and `rglob` does not follow links.
            yield sorted(Path(top, file) for top, _, files in os.walk(folder, followlinks=True) for file in files)


def find_wsj_sections(count: int) -> list[list[Path]]:
    """The files of the Penn Treebank's first `count` Wall Street Journal sections, parsed or else tagged."""
    nearest = list(range(count))
    for files in _copies(_PTB_FOLDER):
        for extension in ("mrg", "pos"):
            sections: list[dict[str, Path]] = [{} for _ in range(count)]
            for file in files:
                match = _WSJ_FILE.fullmatch(file.name)
                if match and match[3].lower() == extension and int(match[1]) < count:
                    sections[int(match[1])].setdefault(match[2], file)
            missing = [number for number, section in enumerate(sections) if not section]
            if not missing:
                return [[file for _, file in sorted(section.items())] for section in sections]
            nearest = min(nearest, missing, key=len)
    lacks = f" The copy here lacks sections {', '.join(map(str, nearest))}." if len(nearest) < count else ""
    raise MissingDataError(
        f"the Penn Treebank (LDC99T42) is licensed and cannot be downloaded.{lacks} Unpack your copy anywhere under "
        f"{data_folders()[0] / 'ptb'}, so that it holds files such as parsed/mrg/wsj/00/wsj_0001.mrg"
    )


def find_conll2003() -> list[Path]:
    """The train, dev and test files of English CoNLL-2003, which must share a folder."""
    for files in _copies(_CONLL2003_FOLDER):
        for folder in dict.fromkeys(file.parent for file in files):
            siblings = [file for file in files if file.parent == folder]
            splits = [[file for file in siblings if name.fullmatch(file.name)] for name in _CONLL2003_SPLITS]
            if all(splits):
                return [matches[0] for matches in splits]
    raise MissingDataError(
        "CoNLL-2003 is licensed and cannot be downloaded. Put your eng.train, eng.testa and eng.testb "
        f"(or train.txt, valid.txt and test.txt) in {data_folders()[0] / 'conll2003'}"
    )
