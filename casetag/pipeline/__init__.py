"""From passages to documents with edits, whole or live. It knows no `Tagger` and no file format."""
