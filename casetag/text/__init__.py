"""Sentences, letter case, tokenizers and span schemes."""
