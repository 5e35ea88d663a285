"""A rule-based tagger for Indonesian, with the tagset of Dinakaramani et al."""
