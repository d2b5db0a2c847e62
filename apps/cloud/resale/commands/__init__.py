from apps.cloud.resale.commands.markdown import mark_down
from apps.cloud.resale.commands.selling import complete_resale_orders, mature_batch, publish_resale, recognise_sales

__all__ = ["complete_resale_orders", "mark_down", "mature_batch", "publish_resale", "recognise_sales"]
