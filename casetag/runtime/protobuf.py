"""Protocol Buffers' wire format, for the few messages that casetag writes.

Not the `onnx` package: importing it takes longer than all the rest of a tagger's start-up.
"""

import struct
from collections.abc import Iterator, Mapping, Sequence

#: A number, a string, or bytes, which may be another message.
Field = int | float | str | bytes

_VARINT, _LENGTH_DELIMITED, _FLOAT = 0, 2, 5


def _varint(number: int) -> bytes:
    number %= 2**64
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def _parts(number: int, value: Field | Sequence[Field]) -> Iterator[bytes]:
    if isinstance(value, int):
        yield from (_varint(number << 3 | _VARINT), _varint(value))
    elif isinstance(value, float):
        yield from (_varint(number << 3 | _FLOAT), struct.pack("<f", value))
    elif isinstance(value, str | bytes):
        content = value.encode() if isinstance(value, str) else value
        yield from (_varint(number << 3 | _LENGTH_DELIMITED), _varint(len(content)), content)
    else:
        for item in value:
            yield from _parts(number, item)


def message(fields: Mapping[int, Field | Sequence[Field]]) -> bytes:
    """The message with these fields, by number. A sequence is a repeated field."""
    return b"".join(part for number, value in fields.items() for part in _parts(number, value))
