"""Reference lists, in-text citations, and the graph that they make."""
