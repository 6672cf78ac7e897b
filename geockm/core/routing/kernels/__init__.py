"""The compiled inner loops of routing."""
