from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.orders.goods import GoodsStatus, goods_status


@extend_schema_field({"type": "string", "nullable": True})
class GoodsStatusField(serializers.Field):
    """Its source is an order, or whatever `read` takes. A list prefetches `goods_relations`."""

    def __init__(self, read: Callable[[Any], GoodsStatus | None] = goods_status, **options: Any) -> None:
        self.read = read
        meaning = f"Where the goods are: {', '.join(GoodsStatus.values)}. Null where `status` says it all."
        super().__init__(**{"read_only": True, "help_text": meaning, **options})

    def to_representation(self, source: Any) -> str | None:
        status = self.read(source)
        return status.value if status else None
