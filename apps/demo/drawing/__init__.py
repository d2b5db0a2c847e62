"""Pictures computed with Pillow alone: the same arguments always give the same pixels."""
