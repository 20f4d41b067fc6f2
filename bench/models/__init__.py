"""The measurements behind docs/models.md."""
