"""A comparison runs both sides in turn, several times, so that a busy moment spoils one pair only."""

from statistics import median

ROUNDS = 3


def listed(figures, places=1):
    return f"median {median(figures):.{places}f} ({', '.join(f'{figure:.{places}f}' for figure in figures)})"
