"""The data and the recipe from which the shipped English models are made."""
