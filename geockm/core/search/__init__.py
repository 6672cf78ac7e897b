"""The heuristic search for a plan: a first valid one, then a better one."""
