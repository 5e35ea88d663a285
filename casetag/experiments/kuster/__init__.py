"""Kuster, Filipek and Muppirala 2020, which reproduces Mayhew, Tsygankova and Roth 2019."""
