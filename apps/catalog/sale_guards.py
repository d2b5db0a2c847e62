"""What keeps a product or a SKU from being taken off sale."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from apps.core.registry import Registry

if TYPE_CHECKING:
    from apps.catalog.models import Sku


class SaleGuard(ABC):
    """A later app's reason for keeping SKUs on sale."""

    @abstractmethod
    def reason_to_keep_on_sale(self, skus: "QuerySet[Sku]") -> str:
        """A sentence for the editor, or an empty one. Asked while the edit is validated, so rely on no lock."""


SALE_GUARDS: Registry[str, SaleGuard] = Registry("Reasons for keeping a SKU on sale")
