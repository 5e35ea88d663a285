"""One parser for each file format, and the detection that picks among them."""
