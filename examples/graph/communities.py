#!/usr/bin/env python3
"""From a Parquet file of edges to communities, each named after its most central member, and a plot.

usage: communities.py EDGES.parquet

It needs pandas and matplotlib, and writes communities.parquet and communities.png.
Only a row for each vertex is ever in memory.
"""
import sys

import matplotlib.pyplot as plt

import bdgraph

if len(sys.argv) != 2:
    sys.exit(__doc__)

with bdgraph.open(sys.argv[1], directed=False, mem="1G") as graph:
    communities = graph.leiden(seed=1)
    ranks = graph.pagerank()

members = communities.to_pandas().merge(ranks.to_pandas(), on="id").sort_values("pagerank", ascending=False)
members["name"] = members.groupby("community")["id"].transform("first")
members.to_parquet("communities.parquet", index=False)

sizes = members["name"].value_counts()
title = f"{len(sizes):,} communities, modularity {bdgraph.summary(communities).modularity:.2f}"
print(title, sizes.head(10).to_string(header=False), sep="\n")

sizes.head(20)[::-1].plot.barh(title=title, xlabel="members", ylabel="most central member")
plt.savefig("communities.png", bbox_inches="tight")
