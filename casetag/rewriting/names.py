"""Rules that mend a head's entities in running text."""

from itertools import pairwise

from casetag.rewriting.marks import Tokens
from casetag.text import spans

_PERSON = "PER"


def with_hyphenated_names(tags: list[str], tokens: Tokens) -> list[str]:
    """IOB2 tags in which `Mary-Jane McDonald` and `Ann Smith-Jones` are each one person, and `Clinton-Gore` two."""
    tags = list(tags)
    for left, right in pairwise(spans.to_spans(tags)):
        is_pair = left.label == right.label == _PERSON and list(tokens.forms[left.end : right.start]) == ["-"]
        is_one_name = (left.end - left.start == 1) != (right.end - right.start == 1)
        if is_pair and is_one_name and not (tokens.gap(left.end - 1) or tokens.gap(left.end)):
            tags[left.end] = tags[right.start] = f"I-{_PERSON}"
    return tags
