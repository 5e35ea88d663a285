"""A program that was written against a release keeps working."""

from tests.compatibility.interface import interface, pinned


def optional(line):
    return line.removesuffix(" (required)")


def test_nothing_public_is_removed_renamed_moved_or_made_required():
    now = interface()
    assert {line for line in pinned() if line not in now and optional(line) not in now} == set()


def test_what_is_new_is_pinned():
    assert interface() - pinned() == set(), "run: python -m tests.compatibility.interface"
