"""The fewest compact, contiguous delivery territories under a hard capacity."""
