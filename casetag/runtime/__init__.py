"""Model folders, and tagging without TensorFlow."""
