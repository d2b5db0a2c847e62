"""Keeping a person's columns and views. They are preferences, so they need no command and leave no audit entry."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from apps.core import display, errors
from apps.core.lists.models import SavedView

COLUMNS = "columns"
MOST_VIEWS = 20
NAME_LENGTH, QUERY_LENGTH = (getattr(SavedView._meta.get_field(name), "max_length", 0) for name in ("name", "query"))


def views_of(user: Any, page: Any) -> QuerySet[SavedView]:
    return SavedView.objects.filter(user=user, model_label=page.opts.label_lower).order_by("pk")


def keep(page: Any, request: HttpRequest) -> HttpResponse:
    """Answers the forms of a list's two menus. Its own query is that of the list."""
    if not page.has_view_permission(request):
        raise PermissionDenied
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])
    query = dict(request.GET.lists())
    columns = [name for name in page.columns if name in request.POST.getlist(COLUMNS)]
    try:
        if "forget" in request.POST:
            views_of(request.user, page).filter(name=request.POST["forget"]).delete()
            query.pop(COLUMNS, None)
        elif "name" in request.POST:
            query[COLUMNS] = columns
            _save_view(request, page, " ".join(request.POST["name"].split()), urlencode(query, doseq=True))
        else:
            query.pop(COLUMNS, None)
            _store(request, page, "", urlencode({COLUMNS: columns}, doseq=True))
    except errors.BusinessError as refusal:
        messages.error(request, refusal.message)
    return redirect(f"{display.admin_url(page, 'changelist')}?{urlencode(query, doseq=True)}")


def _save_view(request: HttpRequest, page: Any, name: str, query: str) -> None:
    if not 0 < len(name) <= NAME_LENGTH:
        raise errors.invalid(_("Give the view a name of at most %(limit)s characters.") % {"limit": NAME_LENGTH})
    if len(query) > QUERY_LENGTH:
        raise errors.invalid(_("This search is too long to be saved. Shorten it."))
    if views_of(request.user, page).exclude(name__in=["", name]).count() >= MOST_VIEWS:
        raise errors.invalid(_("A list keeps at most %(limit)s views. Remove one first.") % {"limit": MOST_VIEWS})
    _store(request, page, name, query)
    messages.success(request, _("The view “%(name)s” is saved.") % {"name": name})


def _store(request: HttpRequest, page: Any, name: str, query: str) -> None:
    SavedView.objects.update_or_create(
        {"query": query}, user=request.user, model_label=page.opts.label_lower, name=name
    )
