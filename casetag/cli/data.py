"""`casetag data`: list the named corpora, and download them."""

from typing import Annotated

import typer

app = typer.Typer(help="List and download the named corpora.", no_args_is_help=True)


@app.command("list")
def list_corpora() -> None:
    """Show each corpus, its licence, and whether it is on this machine."""
    from casetag.cli.reports import print_table
    from casetag.corpora.registry import CORPORA, is_available

    rows = [("name", "task", "status", "licence", "free commercial use", "description")]
    for name, corpus in CORPORA.items():
        status = "here" if is_available(name) else "licensed" if corpus.find_own_copy else "download"
        rows.append(
            (name, corpus.task, status, corpus.licence, "yes" if corpus.commercial else "no", corpus.description)
        )
    print_table(rows)


@app.command()
def get(names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Names from `casetag data list`.")]) -> None:
    """Download corpora that are not on this machine yet, and show their terms."""
    from casetag.corpora.download import RESOURCES, locate
    from casetag.corpora.registry import CORPORA, fetch
    from casetag.errors import check_choice

    for name in names:
        check_choice("corpus", name, [*CORPORA, *RESOURCES])
    for name in names:
        if name in RESOURCES:
            print(f"{name} is ready: {locate(RESOURCES[name])}")
        else:
            fetch(name)
            print(f"{name} is ready. Licence: {CORPORA[name].licence}. Credit: {CORPORA[name].credit}.")
