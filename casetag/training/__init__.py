"""The input pipeline, the training loop, distribution strategies and the search."""
