"""Keras layers, and the function that builds a network from its settings."""
