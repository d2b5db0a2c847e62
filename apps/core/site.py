"""What the admin and the portal share. Every page pays for what is done here."""

from functools import partial
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject
from unfold.sites import UnfoldAdminSite


class Site(UnfoldAdminSite):
    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> Any:
        """It is in every page's context, and only an app's index reads it."""
        return SimpleLazyObject(partial(super().get_app_list, request, app_label))

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        """The groups come with only what this person may open, so all that is left is to mark where they are."""
        groups: list[dict[str, Any]] = self._get_value(self._get_config("SIDEBAR")["navigation"], request)
        home = reverse(f"{self.name}:index")
        for group in groups:
            for item in group["items"]:
                item["active"] = request.path == home if item["link"] == home else request.path.startswith(item["link"])
            group["active"] = any(item["active"] for item in group["items"])
        return groups
