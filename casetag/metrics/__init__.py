"""Token, span and truecasing scores."""
