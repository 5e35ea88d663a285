"""Drops what an edited transcript leaves out: hesitations, broken-off words, stutters, and asides such as `you know`.

A lost word is worse than a filler that stays, so a repeat that may be meant is kept.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import eq

from casetag.rewriting.draft import BREAK, OPENING_MARKS, PADDING, Draft, is_stop
from casetag.text import casing

#: The most tokens in a phrase that is taken for a false start when it is said again.
_LONGEST_REPEAT = 4
#: Anything shorter that ends in a hyphen was broken off. A longer word may be whole, with a hyphen for a dash.
_FRAGMENT = 4

Span = tuple[int, int]


def drop_fillers(draft: Draft) -> None:
    """Drop the fillers, and mend the marks and capitals round them.

    Each step reads what the one before it left, so that `we uh we` is a stutter.
    """
    drop_hesitations(draft)
    _drop(draft, list(_asides(draft)))
    _drop(draft, _stutters(draft), are_repeats=True)
    _spell_out_slurs(draft)


def drop_hesitations(draft: Draft) -> None:
    """Drop only `um` and the like, and broken-off words, which may stand in the middle of a number."""
    _drop(draft, sorted([*_hesitations(draft), *_fragments(draft)]))


def _hesitations(draft: Draft) -> Iterator[Span]:
    words, fillers = draft.words, draft.spoken.fillers
    for at in draft.places(fillers.hesitations):
        after = at + 1
        if _is_in_compound(draft, at, after) or (draft.typed(at).isupper() and draft.typed(at - 1).islower()):
            continue
        if _is_answer(draft, at):
            draft.write(at, after, draft.cased(at), "")
            continue
        if homonym := fillers.homonyms.get(words[at]):
            before, following = homonym
            if words[at - 1] in before or words[after] in following or draft.cased(at).isupper():
                continue
        yield at, after + (words[after] == "-" and draft.is_attached(after))


def _is_in_compound(draft: Draft, start: int, end: int) -> bool:
    """Whether some tokens are part of a longer word, as the `uh` of `uh-huh` is."""
    words = draft.words
    if draft.is_attached(start) and words[start - 1] not in OPENING_MARKS:
        return True
    return words[end] == "-" and draft.is_attached(end) and draft.is_attached(end + 1)


def _is_answer(draft: Draft, at: int) -> bool:
    words = draft.words
    return draft.spoken.fillers.answers.match([words[at], words[at + 1 + (words[at + 1] == ",")]], 0) is not None


def _fragments(draft: Draft) -> Iterator[Span]:
    """Words that were broken off, each with its hyphen: `w- we`, `w-we`."""
    words, spoken = draft.words, draft.spoken
    for at in draft.places({"-"}):
        start, word, following = at - 1, words[at - 1], words[at + 1]
        if not (draft.is_attached(at) and following and word.replace("'", "").isalpha()):
            continue
        if draft.is_attached(at + 1):
            is_first = not draft.is_attached(start) or words[start - 2] == word
            is_restart = len(word) <= 2 and following in spoken.fillers.stuttered and following.startswith(word)
            if is_first and is_restart:
                yield start, at + 1
            continue
        while draft.is_attached(start) and (words[start - 1].isalpha() or words[start - 1] == "-"):
            start -= 1
        if following.startswith(words[start]) or _is_broken_off(draft, start, at):
            yield start, at + 1


def _is_broken_off(draft: Draft, start: int, hyphen: int) -> bool:
    """Whether a word that ends in a hyphen, and is not said again at once, is a false start."""
    words, spoken, word, following = draft.words, draft.spoken, draft.words[start], draft.words[hyphen + 1]
    if word in spoken.fillers.prefixes or word in spoken.number_words or words[hyphen - 1] in spoken.fillers.negations:
        return False
    if following in spoken.fillers.links and "-" in words[hyphen + 2 : hyphen + 5]:
        return False  # `short- and long-term`
    if "\n" in draft.text[draft.offsets[hyphen][1] : draft.offsets[hyphen + 1][0]]:
        return False  # It may go on in the next line.
    if len(word) == 1 and word != spoken.spelling.pronoun and draft.typed(start).isupper():
        return draft.opens_sentence(start)  # `a B- average`
    if len(word) < _FRAGMENT or word in spoken.function_words or word in spoken.fillers.restarts:
        return True
    if any(later.startswith(word[:_FRAGMENT]) for later in words[hyphen + 1 : hyphen + 5]):
        return True
    is_dash = following in spoken.determiners or following in spoken.fillers.clause_openers
    return len(word) == _FRAGMENT and not is_dash


def _asides(draft: Draft) -> Iterator[Span]:
    """Phrases such as `you know`, where marks set them off."""
    words, fillers = draft.words, draft.spoken.fillers
    for at in draft.places(fillers.asides.by_first_word.keys()):
        if not (found := fillers.asides.match(words, at)) or _is_in_compound(draft, at, found[0]):
            continue
        end, meant_after = found
        before = at - 1 - (words[at - 1] == ",")
        is_opening, follows_comma = draft.opens_sentence(at), before < at - 1 or draft.mark(before) == ","
        mark = draft.mark(end - 1) or words[end]
        is_meant = not (is_opening or meant_after.isdisjoint([words[before], f"{words[before - 1]} {words[before]}"]))
        if is_meant or _is_answer(draft, at) or _is_answer(draft, before):
            continue
        if words[at] == fillers.hedge:
            is_listed = not fillers.listed_verbs.isdisjoint(words[end : end + 3])
            is_filler = (mark == "," and (is_opening or follows_comma) and not is_listed) or _is_idle_hedge(draft, at)
        elif end == at + 1:
            # A turn that is only `hmm` is an answer.
            is_filler = (is_opening or follows_comma) and (mark == "," or (mark == "." and bool(words[end + 1])))
        else:
            is_filler = (mark == "," and is_opening) or (mark in (",", ".") and follows_comma)
        if is_filler:
            yield at, end


def _is_idle_hedge(draft: Draft, at: int) -> bool:
    """Whether `like` opens a clause and is no verb or comparison: `and like we can go`, but not `and like it`."""
    words, fillers = draft.words, draft.spoken.fillers
    subject, verb = words[at + 1 : at + 3]
    if not (draft.opens_sentence(at) or words[at - 1] in fillers.coordinators) or subject not in draft.spoken.subjects:
        return False
    if verb.endswith(fillers.past_ending) or not fillers.compared.isdisjoint(words[at + 2 : at + 4]):
        return False  # `like we discussed`
    return subject not in fillers.objects or (verb[:1] == "'" and draft.is_attached(at + 2))


def _stutters(draft: Draft) -> list[Span]:
    """The first of each two sayings of a word or a short phrase."""
    words = draft.words
    places: Sequence[int] = range(len(words))
    if "," in draft.vocabulary:
        places = list(compress(places, map(",".__ne__, words)))
        words = [words[at] for at in places]
    spans, length = [], len(words) - PADDING
    for size in range(1, _LONGEST_REPEAT + 1):
        for at in compress(count(), map(eq, words, words[size:length])):
            if words[at + size - 1] != words[at + 2 * size - 1] or not words[at].isalpha():
                continue
            phrase = words[at : at + size]
            if phrase == words[at + size : at + 2 * size]:
                start, again, last = places[at], places[at + size], places[at + 2 * size - 1]
                if not _is_meant(draft, phrase, start, again, last):
                    spans.append((start, again))
    return sorted(spans)


def _is_meant(draft: Draft, phrase: list[str], start: int, again: int, last: int) -> bool:
    """Whether a phrase that starts at `start`, and is said `again` as far as `last`, is repeated for a reason."""
    words, spoken, fillers = draft.words, draft.spoken, draft.spoken.fillers
    if _is_in_compound(draft, start, last + 1) or draft.is_attached(again):
        return True  # `in in-person meetings`
    if any(is_stop(draft.mark(at)) for at in range(start, last + 1)) or is_stop(words[last + 1]):
        return True
    if not all(word.replace("'", "").isalpha() and word not in spoken.number_words for word in phrase):
        return True
    if not (phrase[0] in fillers.stuttered or (len(phrase) > 1 and phrase[0] in fillers.restarts)):
        return _is_meant_content(draft, phrase, start, again)
    if len(phrase) == 1:
        return _is_meant_word(draft, start, again)
    # `more and more and more`, `day by day by day`
    is_chain = phrase[-1] == words[start - 1] or (len(phrase) == 2 and phrase[0] in fillers.links)
    is_content = phrase[-1] not in spoken.function_words and phrase[-1] not in fillers.clause_openers
    return (is_chain and is_content) or " ".join(phrase) in fillers.emphatic


def _is_meant_content(draft: Draft, phrase: list[str], start: int, again: int) -> bool:
    """A noun or a verb is taken for a stutter only where nothing hints at stress, a name or a new clause."""
    words, fillers = draft.words, draft.spoken.fillers
    end = again + len(phrase)
    if len(phrase) == _LONGEST_REPEAT:
        return True  # `people who were managing people who were managing others`
    if len(phrase[0]) < _FRAGMENT or phrase[0] in fillers.emphatic or " ".join(phrase) in fillers.emphatic:
        return True
    is_whole = draft.ends_phrase(again - 1) and phrase[-1] not in draft.spoken.function_words
    if is_whole or draft.ends_phrase(end - 1) or words[end] == phrase[0]:
        return True
    if any(draft.cased(at)[0].isupper() for at in range(again, end)) or phrase[-1] == words[start - 1]:
        return True
    # `turning to revenue revenue was up`, `highly highly likely`
    return len(phrase) == 1 and (words[end] in fillers.verbs or phrase[0].endswith(fillers.adverb_ending))


def _is_meant_word(draft: Draft, start: int, again: int) -> bool:
    words, spoken, fillers = draft.words, draft.spoken, draft.spoken.fillers
    word, before, following = words[start], words[start - 1], words[again + 1]
    if len(word) == 1:
        # The letters of `n c a a`.
        return any(
            len(near) == 1 and near.isalpha() and near not in spoken.function_words for near in (before, following)
        )
    if word == fillers.that:
        is_opening = draft.opens_sentence(start) or before in fillers.links
        return not (is_opening or following in spoken.subjects or following in spoken.determiners)
    if word in fillers.verbs and draft.ends_phrase(start) and before not in spoken.subjects - fillers.objects:
        return True  # `what the plan is, is simple`
    if draft.is_name(again) and not draft.cased(start)[0].isupper():
        return True  # `the The Hague office`
    if draft.ends_phrase(start - 1) or not before:
        return False
    return (
        before not in fillers.clause_openers if word in fillers.objects else before in fillers.particles.get(word, ())
    )


def _joined(draft: Draft, spans: Iterable[Span]) -> list[Span]:
    """Each span with its typed comma, or the second of its two dashes. Those that then touch become one."""
    joined: list[Span] = []
    for start, end in spans:
        end += draft.words[end] == "," or draft.words[end] == draft.words[start - 1] in ("–", "—", "--")
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(joined.pop()[1], end)
        joined.append((start, end))
    return joined


def _drop(draft: Draft, spans: Sequence[Span], *, are_repeats: bool = False) -> None:
    """Drop some spans, which are in order. A sentence keeps its capital and its stop."""
    if not spans:
        return
    words, previous_end, opened = draft.words, -1, False
    for start, end in _joined(draft, spans):
        stop = next(filter(is_stop, map(draft.mark, range(start, end))), "")
        if is_stop(words[end]) and words[end - 1] != ",":
            # Dots that trail off after a hesitation are part of it.
            stop, end = words[end] if words[end] not in ("...", "…") or not words[end + 1] else "", end + 1
        opened = draft.opens_sentence(start) or (start == previous_end and opened)
        had_capital, had_comma = draft.cased(start)[:1].isupper(), "," in (draft.mark(end - 1), words[end - 1])
        if not opened and start != previous_end:
            if stop:
                _end_with(draft, start, stop)
            elif not are_repeats:
                _end_with(draft, start, "," if _keeps_comma(draft, start, end, had_comma) else "")
        following = end + (words[end] == BREAK)
        if opened and had_capital and not casing.has_capital(draft.cased(following)) and words[following].isalpha():
            draft.write(following, following + 1, casing.title(draft.cased(following)))
        if words[end].isalnum() and draft.is_attached(end):
            # `w-we` is one written word, which stays.
            draft.write(start, end + 1, draft.cased(end))
            words[start] = words[end]
        else:
            draft.drop(start, end)
        previous_end, opened = end, opened or bool(stop)
    draft.compact()


def _keeps_comma(draft: Draft, start: int, end: int, had_comma: bool) -> bool:
    """Whether a comma round a filler was also the sentence's own, as in `well, um, we left`."""
    words, spoken = draft.words, draft.spoken
    before = start - 1 - (words[start - 1] == ",")
    if not (had_comma or before < start - 1 or draft.mark(before)):
        return False
    if words[before] in spoken.fillers.introducers:
        return True
    if words[before] in spoken.function_words and words[before] not in spoken.fillers.objects:
        return False
    if words[end] in spoken.function_words or words[end] in spoken.fillers.clause_openers:
        return words[end] in spoken.fillers.clause_openers
    # Between other words, it is kept only in a list.
    near = (*range(before - 2, before), end, end + 1)
    return any("," in (words[at], draft.mark(at)) for at in near) or words[end + 1] in spoken.fillers.links


def _end_with(draft: Draft, start: int, mark: str) -> None:
    """Make `mark`, which may be empty, the mark that comes before the token at `start`."""
    before = draft.before(start)
    word = draft.words[before]
    if word == "," and mark != ",":
        if draft.is_attached(before):
            draft.write(before - 1, before + 1, draft.cased(before - 1), mark)
        elif mark:
            draft.write(before, before + 1, mark)
    elif word[-1:].isalnum() or word[-1:] in "%)\"'" or (len(word) > 1 and word[-1] == "."):
        draft.write(before, before + 1, draft.cased(before), mark)


def _spell_out_slurs(draft: Draft) -> None:
    words, slurred = draft.words, draft.spoken.fillers.slurred
    for at in draft.places(slurred.by_first_word.keys()):
        if (found := slurred.match(words, at)) and draft.is_attached(at + 1):
            end, written = found
            draft.write(at, end, casing.title(written) if draft.cased(at)[0].isupper() else written)
    draft.compact()
