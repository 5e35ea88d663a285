"""E-mail and web addresses, spoken or typed."""

import re

from casetag.rewriting.draft import Draft
from casetag.rewriting.written.numbers import below_hundred
from casetag.rewriting.written.reading import Reading
from casetag.rewriting.written.spelling import is_letter

_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_URL = re.compile(r"(?:(https?://|www\.)[^\s/]+|(?:[\w-]{1,63}\.){1,8}([a-z]{2,6}))(?:[/?#:]\S*)?")
#: The most words that are joined into one name after `www`, and that a cue may stand before a mailbox.
_LONGEST_NAME, _CUE_DISTANCE = 4, 8
_MARKS = (",", ".")


def _is_label(draft: Draft, at: int) -> bool:
    """Whether a word can be part of a name in an address."""
    word, spelling = draft.words[at], draft.spoken.spelling
    return word.isalnum() and word not in draft.spoken.function_words and word not in spelling.joiners


def _name_before(draft: Draft, end: int) -> tuple[int, str]:
    """The start and the text of the name that ends at `end`: a word or spelt letters, and any numbers after it."""
    words, numerals, start, digits = draft.words, draft.spoken.numerals, end, ""
    while words[start - 1] in numerals.cardinals and end - start < 2 * _LONGEST_NAME:
        start -= 1
    at = start
    while at < end and (piece := below_hundred(draft, at, ordinals=False)):
        digits, at = digits + str(piece[0]), piece[1]
    first = start
    while is_letter(draft, first - 1):
        first -= 1
    if start - first == 1 and words[first] in draft.spoken.function_words:
        return end, ""
    if start - first < 2 and _is_label(draft, first - 1):
        first -= 1
    return first, "".join(words[first:start]) + digits


def _joined_before(draft: Draft, end: int) -> tuple[int, str]:
    """As `_name_before`, for names with `dot`, `dash` or `underscore` between them."""
    words, joiners = draft.words, draft.spoken.spelling.joiners
    start, text = _name_before(draft, end - (words[end - 1] in _MARKS))
    while text and (
        joiner := joiners.get(words[start - 1], "-" * (words[start - 1] == "-" and draft.is_attached(start)))
    ):
        first, name = _name_before(draft, start - 1)
        if not name:
            break
        start, text = first, name + joiner + text
    return start, text


def _domain_after(draft: Draft, at: int) -> tuple[int, str]:
    """The end and the text of the top-level domain that follows a `dot`, said whole or in letters."""
    words, domains = draft.words, draft.spoken.spelling.top_level_domains
    at += 1 + (words[at + 1] in _MARKS)
    for size in (3, 2, 1):
        name = "".join(words[at : at + size])
        if name in domains and size in (1, len(name)) and words[at + size - 1]:
            return at + size, name
    return at, ""


def _with_prefix(draft: Draft, start: int, host: str) -> tuple[int, str]:
    """A host with the `www` and the scheme before it. After `www`, several words are one name."""
    words, prefixes = draft.words, draft.spoken.spelling.web_prefixes
    for first in range(max(start - 7 - _LONGEST_NAME, 0), start):
        end, prefix = first, ""
        while found := prefixes.match(words, end):
            end, prefix = found[0], prefix + found[1]
        if prefix and end > start:
            return first, prefix + host.removeprefix("www.")
        if prefix and start - end < _LONGEST_NAME and all(map(str.isalnum, words[end:start])):
            return first, prefix + "".join(words[end:start]) + host
    return start, host


def _with_mailbox(draft: Draft, start: int, end: int, host: str) -> Reading | None:
    """The e-mail address whose host starts at `start`. `ann at example.com` is one, and `us at example.com` is not."""
    words, spelling = draft.words, draft.spoken.spelling
    sign = start - 1 - (words[start - 1] in _MARKS)
    if words[sign] != spelling.at or host.startswith("www."):
        return None
    first, mailbox = _joined_before(draft, sign)
    if not mailbox or mailbox in spelling.not_mailboxes or mailbox in spelling.mail_cues:
        return None
    before = words[first - 1]
    is_cued = host.partition(".")[0] in spelling.mail_hosts or not spelling.mail_cues.isdisjoint(
        words[max(first - _CUE_DISTANCE, 0) : first]
    )
    is_alone = not before or before in ("is", "'s") or before == spelling.at
    if not (is_cued or is_alone or first < sign - 1 or mailbox in spelling.mailboxes or draft.is_name(first)):
        return None
    # `john smith at gmail dot com` could be johnsmith, john.smith or smith.
    follows_word = first == sign - 1 and _is_label(draft, first - 1) and before not in spelling.mail_cues
    if follows_word and draft.cased(first - 1)[0].isupper() and (draft.is_name(first - 1) or draft.is_name(first)):
        return None
    address = f"{mailbox}@{host}"
    return Reading(first, end, [(first, end, address)], "EMAIL", {"EMAIL": address})


def read_spoken_address(draft: Draft, at: int) -> Reading | None:
    """The address whose first top-level domain follows the `dot` at `at`."""
    words, spelling = draft.words, draft.spoken.spelling
    end, domain = _domain_after(draft, at)
    if not domain or words[end] in spelling.not_after_domain:
        return None
    start, name = _joined_before(draft, at)
    if not name:
        return None
    host = f"{name}.{domain}"
    while words[end] == spelling.dot and (more := _domain_after(draft, end))[1]:
        end, host = more[0], f"{host}.{more[1]}"
    if reading := _with_mailbox(draft, start, end, host):
        return reading
    start, address = _with_prefix(draft, start, host)
    while words[end] == spelling.slash and words[end + 1].isalnum():
        after = end + 2
        while is_letter(draft, after - 1) and is_letter(draft, after):
            after += 1
        piece = below_hundred(draft, end + 1, ordinals=False)
        step, after = (str(piece[0]), piece[1]) if piece else ("".join(words[end + 1 : after]), after)
        address, end = f"{address}/{step}", after
    return Reading(start, end, [(start, end, address)], "URL", {"URL": address})


def read_typed_address(draft: Draft, at: int) -> Reading | None:
    """The address that is the token at `at`, with any mailbox that was spoken before it."""
    word = draft.words[at]
    if _EMAIL.fullmatch(word):
        return Reading(at, at + 1, (), "EMAIL", {"EMAIL": draft.typed(at)})
    found = _URL.fullmatch(word)
    if not (found and (found[1] or found[2] in draft.spoken.spelling.top_level_domains)):
        return None
    is_host = not found[1] and found.end(2) == len(word) and not draft.is_name(at - 2)
    email = _with_mailbox(draft, at, at + 1, word) if is_host else None
    return email or Reading(at, at + 1, (), "URL", {"URL": draft.typed(at)})
