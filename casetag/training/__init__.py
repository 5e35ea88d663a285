"""The input pipeline, the training loop and distribution strategies."""

from casetag.process import prepare_for_tensorflow

prepare_for_tensorflow()
