"""A file for each format, with a class that recognises, reads and patches it. `base.Format` says what each has."""
