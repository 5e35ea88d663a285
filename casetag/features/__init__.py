"""From words to the numbers that a network takes."""
