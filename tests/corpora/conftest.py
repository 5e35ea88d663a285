import pytest

from casetag.corpora.reading import read
from tests.corpora.support import folders, server

__all__ = ["folders", "server"]


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes, untouched, under a name that says nothing of the format."""

    def save(content, name="corpus"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def pairs(saved):
    """Read some content, and give each sentence as "token/TAG token/TAG"."""

    def read_pairs(content, **options):
        return [
            " ".join(map("/".join, zip(sentence.tokens, sentence.tags, strict=True)))
            for sentence in read(saved(content), **options)
        ]

    return read_pairs
