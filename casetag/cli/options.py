"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

RAW_TEXT = "text"
_TRANSCRIPTS = "text, turns, srt, vtt, sbv, ass, ttml, srv3, json3, json, ctm, stm or kaldi"
_FORMATS = "conll, conllu, csv, jsonl, tokens, treebank or wordtag"

Model = Annotated[
    str, typer.Option("--model", "-m", metavar="MODEL", help="A name from `casetag models`, or a folder.")
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The input's encoding, if it is not UTF-8.")]
Column = Annotated[str | None, typer.Option(metavar="NAME", help="The label column, by name or by number from 1.")]
CorpusFormat = Annotated[
    str | None,
    typer.Option("--input", metavar="FORMAT", help=f"{_FORMATS}, if detection fails; text for a truecaser's raw text."),
]
InputFile = Annotated[str, typer.Argument(metavar="[FILE]", help="A file, a folder, or - for standard input.")]
InputFormat = Annotated[
    str | None,
    typer.Option(
        "--input",
        metavar="FORMAT",
        help=f"If detection fails: {_TRANSCRIPTS}; or for a tokenised corpus auto, {_FORMATS}.",
    ),
]
TranscriptFormat = Annotated[
    str | None, typer.Option("--input", metavar="FORMAT", help=f"If detection fails: {_TRANSCRIPTS}.")
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field", metavar="NAME", help="The column or key with the text, in a table or JSON. May be repeated."
    ),
]
Words = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Words and phrases to spell as given, one a line; after a tab, an entity type."),
]
Out = Annotated[
    str | None, typer.Option(metavar="PATH", help="A file to write, whole or not at all; for a folder, a folder.")
]
Jobs = Annotated[
    int, typer.Option("--jobs", "-j", metavar="N", min=1, max=61, help="How many processes share the work.")
]
Lines = Annotated[bool, typer.Option("--lines", help="Each line of plain text is an utterance.")]
Paragraphs = Annotated[
    bool,
    typer.Option("--paragraphs", help="Plain text is hard-wrapped: only a blank line ends a sentence for certain."),
]
KeepCapitals = Annotated[
    bool,
    typer.Option("--keep-capitals/--drop-capitals", help="Whether capitals typed in a line of mixed case stay."),
]
Dev = Annotated[
    str | None, typer.Option(metavar="FILE", help="By default a named corpus's own, or a seeded tenth of TRAIN.")
]
Casing = Annotated[
    str | None,
    typer.Option(metavar="FLAVOR", help="random, cased, uncased, both, half, truecase-test or truecase-all."),
]
Embeddings = Annotated[
    list[str] | None, typer.Option(metavar="KIND[:SOURCE]", help="Such as glove:vectors.txt or bert. May be repeated.")
]
Epochs = Annotated[int | None, typer.Option(metavar="N", help="The most epochs of a training.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same result.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any setting, such as hidden_units=200. May be repeated."),
]
SettingsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Settings in TOML, such as the best.toml of `casetag tune`.")
]
