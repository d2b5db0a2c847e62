from typing import Any

from django import template
from django.utils.html import format_html

from apps.core.display import money, yuan

register = template.Library()
register.filter(yuan)


@register.filter
def opening(figure: Any) -> str:
    """A `Linked` amount, as a link to its rows."""
    tone = " fc-loss" if figure.is_loss else ""
    return format_html('<a class="fc-link{}" href="{}">{}</a>', tone, figure.url, money(figure.amount))
