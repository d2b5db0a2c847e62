from apps.farm.production.admin import batches, records, tasks

__all__ = ["batches", "records", "tasks"]
