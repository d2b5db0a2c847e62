"""What the commands of both kinds do: each function, with its label and options in a dict above it.

`land.commands` and `adoption.commands` declare them, with their own codes, permissions and target models.
"""
