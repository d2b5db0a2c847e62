import uuid
from typing import Any

from django import template

from apps.core.commands import COMMANDS
from apps.core.operations.commands import start_export
from apps.core.operations.imports import SHEETS

register = template.Library()


@register.inclusion_tag("operations/list_tools.html", takes_context=True)
def list_tools(context: Any) -> dict[str, Any]:
    """What this person can do with the whole list."""
    request, listed = context["request"], context["cl"]
    user, label = request.user, listed.opts.label_lower
    if listed.model_admin.admin_site.name != "admin" or not user.has_perm("core.view_operation"):
        return {}
    in_bulk = [command for command in COMMANDS.values() if command.in_bulk and command.model is listed.model]
    return {
        "label": label,
        "query": request.GET.urlencode(),
        "request_key": uuid.uuid4().hex,
        "may_export": listed.result_count and start_export.permits(user),
        "may_import": label in SHEETS and user.has_perm(SHEETS[label].perm),
        "bulk_commands": [command for command in in_bulk if listed.result_count and command.permits(user)],
    }
