"""The compiled inner loops. They work in place on a `Board` and allocate nothing."""
