"""The readers that the commands still use."""
