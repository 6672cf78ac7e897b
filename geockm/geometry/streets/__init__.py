"""The street network, and the neighbours along it."""
