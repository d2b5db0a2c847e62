from apps.console.models.imports import ImportedRow

__all__ = ["ImportedRow"]
