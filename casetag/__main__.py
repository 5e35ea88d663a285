"""`python -m casetag`."""

from casetag.cli.main import main

main()
