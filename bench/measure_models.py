"""Measures how well bdgraph predicts and chooses; see docs/models.md."""
import sys

from models.command import main

if __name__ == "__main__":
    sys.exit(main())
