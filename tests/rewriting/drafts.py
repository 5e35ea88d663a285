"""Runs the rules with no model, so the only capitals and marks are those that a test types or names."""

from casetag.languages import DEFAULT
from casetag.rewriting.draft import Draft
from casetag.rewriting.fillers import drop_fillers
from casetag.rewriting.written.scanning import readings, write_forms
from casetag.text.edits import Edit, apply
from casetag.text.tokenizer import Tokenizer

TOKENIZER = Tokenizer()


def draft(text, marks=None):
    """`marks` has the predicted ones, by the token that each follows."""
    offsets = [token for sentence in TOKENIZER.sentences(text) for token in sentence]
    forms = TOKENIZER.forms(text, offsets)
    edits = [Edit(*span, form, marks[form]) for span, form in zip(offsets, forms, strict=True) if form in (marks or ())]
    return Draft(text, offsets, forms, DEFAULT, edits)


def rewritten(text, *steps, marks=None):
    made = draft(text, marks)
    for step in steps:
        step(made)
    return apply(text, made.edits())


def written(text, marks=None):
    return rewritten(text, write_forms, marks=marks)


def fluent(text, marks=None):
    return rewritten(text, drop_fillers, marks=marks)


def values(text):
    """The type and the value of each reading that is sure of its type."""
    return [(one.label, one.values.get(one.label)) for one in readings(draft(text)) if one.label not in ("", "O")]
