"""Measures how well bdgraph predicts and chooses; see docs/model-accuracy.md."""
import sys

from models.command import main

if __name__ == "__main__":
    sys.exit(main())
