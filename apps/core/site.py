"""What the admin and the portal share. Every page pays for what is done here."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject
from unfold.sites import UnfoldAdminSite


class Site(UnfoldAdminSite):
    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def page(request: Any, *args: Any, **kwargs: Any) -> Any:
            if request.method == "GET":
                request.user.read_grants_once()
            return view(request, *args, **kwargs)

        return super().admin_view(page, cacheable)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> Any:
        """It is in every page's context, and only an app's index reads it."""
        return SimpleLazyObject(partial(super().get_app_list, request, app_label))

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        """The groups come with only what this person may open, so all that is left is to mark where they are."""
        groups: list[dict[str, Any]] = self._get_value(self._get_config("SIDEBAR")["navigation"], request)
        home = reverse(f"{self.name}:index")
        links = [item["link"] for group in groups for item in group["items"]]
        around = [link for link in links if request.path.startswith(link) and link != home]
        here = max(around, key=len, default=request.path)
        for group in groups:
            for item in group["items"]:
                item["active"] = item["link"] == here
            group["active"] = any(item["active"] for item in group["items"])
        return groups
