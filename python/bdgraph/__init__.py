"""Graph analysis beyond memory. `open` gives a `Graph`, whose methods return Arrow tables.

>>> import bdgraph
>>> graph = bdgraph.open("edges.parquet", source="a", target="b", weight="w", mem="2G")
>>> graph.pagerank().to_pandas()
"""
from .errors import Error, Note, UnknownVertexError, UsageError
from .graph import Graph
from .opening import open
from .results import Summary, summary

__all__ = ["Error", "Graph", "Note", "Summary", "UnknownVertexError", "UsageError", "open", "summary"]
