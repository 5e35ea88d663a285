"""The same sentence as it may reach a model: spoken, typed in haste, or cut by another tokenizer."""

from collections.abc import Mapping

from casetag.corpora.speech import word_tokens
from casetag.text import marks
from casetag.text.sentence import Sentence
from recipes.labels import CASE, INHERENT

_UNSPOKEN = '"()[]{}`—–'
_CLITICS = frozenset(["'s", "'m", "'d", "'ll", "'re", "'ve", "n't"])
_DOTTED = {"US": "U.S.", "UK": "U.K.", "etc": "etc.", "Inc": "Inc."}
_DOTTED_TIMES = {"am": "a.m.", "AM": "a.m.", "pm": "p.m.", "PM": "p.m."}


def respelt(sentence: Sentence, forms: Mapping[int, str]) -> Sentence:
    """With these forms at these places, as tokens and as the capitals to learn. With none, it is not copied."""
    if not forms:
        return sentence
    changed = sentence.with_tokens(sentence.tokens)
    for at, form in forms.items():
        changed.tokens[at] = changed.columns[CASE][at] = changed.columns[INHERENT][at] = form
    return changed


def _merged(sentence: Sentence, groups: list[list[int]]) -> Sentence:
    """Each group of tokens as one, which has the labels of its first but no POS tags."""
    merged = marks.select(sentence, [group[0] for group in groups])
    for place, group in enumerate(groups):
        if len(group) > 1:
            merged.tokens[place] = "".join(sentence.tokens[at] for at in group)
            for name in CASE, INHERENT:
                forms = [sentence.columns[name][at] for at in group]
                merged.columns[name][place] = "".join(forms) if all(forms) else ""
            merged.columns["xpos"][place] = merged.columns["upos"][place] = ""
    return merged


def unspoken_removed(sentence: Sentence, *, hyphens: bool) -> Sentence:
    """Without quotes, brackets and dashes, which no recogniser writes."""

    def is_spoken(token: str) -> bool:
        return bool(token.strip(_UNSPOKEN + "-")) or (token == "-" and hyphens)

    return marks.select(sentence, [at for at, token in enumerate(sentence.tokens) if is_spoken(token)])


def hyphens_joined(sentence: Sentence) -> Sentence:
    """As the tokenizers that keep `well-known` whole would have cut it."""
    tokens, groups = sentence.tokens, [[0]]
    for at in range(1, len(tokens)):
        opens = tokens[at] == "-" and tokens[at - 1].isalnum() and "".join(tokens[at + 1 : at + 2]).isalpha()
        if opens or (len(groups[-1]) > 1 and tokens[at - 1] == "-"):
            groups[-1].append(at)
        else:
            groups.append([at])
    return _merged(sentence, groups)


def without_apostrophes(sentence: Sentence) -> Sentence:
    """As people type in a chat. The tokenizer still cuts `dont` in two, but not `ill` or `were`, which are words."""
    tokens, forms, groups = sentence.tokens, {}, list[list[int]]()
    for at, token in enumerate(tokens):
        if at > 0 and token in _CLITICS and tokens[at - 1].isalpha():
            forms[at] = token.replace("'", "")
        if at in forms and len(word_tokens(tokens[at - 1] + forms[at])) == 1:
            groups[-1].append(at)
        else:
            groups.append([at])
    return _merged(respelt(sentence, forms), groups)


def with_dots(sentence: Sentence) -> Sentence:
    """With `pm` as `p.m.`. Where a corpus has that spelling itself, its dot hides the full stop of a sentence."""
    forms = {}
    for at, token in enumerate(sentence.tokens):
        follows_number = at > 0 and sentence.tokens[at - 1][-1].isdigit()
        if dotted := (_DOTTED_TIMES if follows_number else _DOTTED).get(token):
            forms[at] = dotted
    return respelt(sentence, forms)
