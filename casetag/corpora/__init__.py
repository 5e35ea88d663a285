"""Corpus files, the registry of named corpora, and casing flavors."""
