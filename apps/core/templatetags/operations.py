from typing import Any

from django import template

from apps.core.display import registered_admin
from apps.core.operations.models import Operation

register = template.Library()


@register.inclusion_tag("operations/list_tools.html", takes_context=True)
def list_tools(context: Any) -> dict[str, Any]:
    # Through the admin, which cannot be imported here: unfold loads all tags while it is itself imported.
    return registered_admin(context["request"], Operation).list_tools(context["request"], context["cl"])
