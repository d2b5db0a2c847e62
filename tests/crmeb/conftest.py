from tests.crmeb.source import shop

__all__ = ["shop"]
