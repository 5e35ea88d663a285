"""Keras layers, and the function that builds a network from its settings."""

from casetag.process import prepare_for_tensorflow

prepare_for_tensorflow()
