"""The input pipeline, the training loop, distribution strategies and the search."""

from casetag.process import prepare_for_tensorflow

prepare_for_tensorflow()
