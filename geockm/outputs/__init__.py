"""Plans as files, maps and printed pages."""
