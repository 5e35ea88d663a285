"""Searches for the best settings, on keras-tuner. Reading a finished search needs no TensorFlow."""
