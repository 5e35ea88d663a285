"""`casetag models`: the models that come with the package."""

from typing import Annotated

import typer


def models(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Print this model's card.")] = None,
) -> None:
    """List the shipped models, or print one's card."""
    from casetag.cli.reports import print_table
    from casetag.errors import check_choice
    from casetag.zoo.shipped import SHIPPED

    if name is None:
        print_table([("name", "description"), *((name, model.description) for name, model in SHIPPED.items())])
    else:
        check_choice("model", name, SHIPPED)
        print(SHIPPED[name].card.rstrip())
