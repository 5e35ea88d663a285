"""Writes ONNX models. Importing the `onnx` package would take longer than all the rest of start-up.

The numbers are those of the fields in `onnx.proto`. The tests read the result back with the `onnx` package.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casetag.runtime.protobuf import message

Array = NDArray[Any]
#: The name of a tensor in the graph, or a constant.
Value = str | Array | list[int]
Attribute = int | float | str | list[int]

TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
_OPSETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8
#: For each kind of attribute, its field and its `AttributeType`.
_ATTRIBUTES = {int: (3, 2), float: (2, 1), str: (4, 3), list: (8, 7)}


def _tensor(name: str, array: Array) -> bytes:
    return message({1: array.shape, 2: TYPES[array.dtype.name], 8: name, 9: array.tobytes()})


def _value_info(name: str, shape: Sequence[int | str], dtype: str) -> bytes:
    axes = [message({1 if isinstance(size, int) else 2: size}) for size in shape]
    return message({1: name, 2: message({1: message({1: TYPES[dtype], 2: message({1: axes})})})})


def _attribute(name: str, value: Attribute) -> bytes:
    field, kind = _ATTRIBUTES[type(value)]
    return message({1: name, field: value, 20: kind})


class Graph:
    """Collects inputs, nodes and constants."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self._inputs: list[bytes] = []
        self._domains = {""}

    def input(self, name: str, shape: Sequence[int | str], dtype: str) -> str:
        """Add an input, with a name for each open axis."""
        self._inputs.append(_value_info(name, shape, dtype))
        return name

    def _name(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        name = f"constant_{len(self._constants)}"
        self._constants.append(_tensor(name, np.asarray(value)))
        return name

    def add(self, operator: str, *inputs: Value, output: int = 0, domain: str = "", **attributes: Attribute) -> str:
        """Add a node and return the name of one of its outputs."""
        name, names = f"{operator}_{len(self._nodes)}", list(map(self._name, inputs))
        encoded = [_attribute(*attribute) for attribute in attributes.items()]
        # Older ONNX Runtimes name a fused node after its parts, and refuse two of one name.
        self._nodes.append(message({1: names, 2: [""] * output + [name], 3: name, 4: operator, 5: encoded, 7: domain}))
        self._domains.add(domain)
        return name

    def finish(self, outputs: Mapping[str, str]) -> bytes:
        """The model whose outputs, each a float matrix, are the given tensors under new names."""
        nodes = self._nodes + [message({1: tensor, 2: name, 4: "Identity"}) for name, tensor in outputs.items()]
        described = [_value_info(name, ["rows", f"{name}_columns"], "float32") for name in outputs]
        graph = message({1: nodes, 2: "casetag", 5: self._constants, 11: self._inputs, 12: described})
        opsets = [message({1: domain, 2: _OPSETS[domain]}) for domain in sorted(self._domains)]
        return message({1: _IR_VERSION, 2: "casetag", 7: graph, 8: opsets})
