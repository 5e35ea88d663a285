"""Searches for the best settings, on keras-tuner. Reading a finished search needs no TensorFlow."""

from casetag.process import prepare_for_tensorflow

prepare_for_tensorflow()
