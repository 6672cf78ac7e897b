"""A reader for each format. Each returns a `Table` of the rows as they were saved."""
