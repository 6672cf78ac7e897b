"""The compiled inner loops. They work in place on a `SearchState` and allocate nothing."""
