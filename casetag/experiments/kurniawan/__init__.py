"""Kurniawan and Aji 2018, on Indonesian POS tagging."""
