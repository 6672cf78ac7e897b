"""The working day: rounds along the streets, their minutes, and the search for the fewest."""
