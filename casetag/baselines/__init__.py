"""Taggers with no neural network."""
