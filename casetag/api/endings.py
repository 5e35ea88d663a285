"""What an output file's name asks for, so that no file holds another format than its ending promises."""

import os

from casetag.errors import SettingsError
from casetag.files import PathLike
from casetag.transcripts.reading import FORMATS, TEXT, kind_of_name
from casetag.transcripts.refusals import kind_by_name
from casetag.transcripts.source import suffix_of

#: The formats that a transcript can be written anew in, each with its file ending.
ENDINGS = {"srt": ".srt", "vtt": ".vtt", "json": ".json", "text": ".txt"}
#: Other programs' own formats, which they would not open with our text inside.
DOCUMENTS = (".doc", ".docx", ".numbers", ".ods", ".odt", ".parquet", ".pdf", ".rtf", ".xls", ".xlsx")


def target_of(out: PathLike, format: str, source: PathLike | None = None, to: str | None = None) -> str | None:
    """The format in which to write a transcript anew, or `None` to keep its own. Any text may go into a `.txt` file.

    Args:
        out: The name of the file to write.
        format: The input's format.
        source: The input's name. An output with the same ending is of the same kind.
        to: The format that was asked for, if any.

    Raises:
        SettingsError: If the ending names a format that cannot be written, or another than `to`.

    Example:
        >>> [target_of(name, "ctm") for name in ("talk.srt", "talk.ctm", "talk.txt")]
        ['srt', None, None]
    """
    ending = suffix_of(os.fspath(out))
    # What was read as plain text may be a page or a script, and goes back under any such name.
    is_unwritable = ending in DOCUMENTS or (format != TEXT and kind_by_name(ending))
    if ending in ("", ".txt", ".md") or not (is_unwritable or kind_of_name(os.fspath(out))):
        return to
    if to is None and (ending in FORMATS[format].suffixes or ending == suffix_of(os.fspath(source or ""))):
        return None
    named = next((name for name, known in ENDINGS.items() if known == ending), None)
    if named is None:
        choices = ", ".join(dict.fromkeys([*FORMATS[format].suffixes[:1], *ENDINGS.values()]))
        raise SettingsError(f"{out}: this cannot be written as a {ending} file; end its name in one of {choices}")
    if to not in (None, named):
        raise SettingsError(
            f"{out}: its ending says {named}, and {to} was asked for; end its name in {ENDINGS.get(to)}"
        )
    return named
