"""Exports and the HTTP server."""
