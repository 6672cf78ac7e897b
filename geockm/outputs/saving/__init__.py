"""Putting files in place without losing anyone's work."""
