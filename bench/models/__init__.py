"""The measurements behind docs/model-accuracy.md."""
