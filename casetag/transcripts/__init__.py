"""Files as passages of speech, and the way back. `reading.read` opens one; nothing here knows a model.

A class in `formats/` describes its file as `cells`. `parts` joins the cells into passages, and `patching` puts those
passages' edits back.
"""
