"""The types of a network's inputs."""

from typing import Any

from numpy.typing import NDArray

#: Arrays by input name.
Inputs = dict[str, NDArray[Any]]
#: Each input's shape and dtype; `None` is an axis of any size.
Shapes = dict[str, tuple[tuple[int | None, ...], str]]
