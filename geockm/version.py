"""The version of geockm. The build reads it here."""

__version__ = "0.2.0"
