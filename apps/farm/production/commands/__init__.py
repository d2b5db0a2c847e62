from apps.farm.production import links  # noqa: F401
