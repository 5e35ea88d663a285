"""Settings, presets, and the weights that ship with the package."""
