"""Moved to `casetag.lines`."""

from casetag.lines import BYTE_ORDER_MARK, STANDARD_INPUT, Line, encoding_of, iter_lines, source_name, without_ends

__all__ = ["BYTE_ORDER_MARK", "STANDARD_INPUT", "Line", "encoding_of", "iter_lines", "source_name", "without_ends"]
