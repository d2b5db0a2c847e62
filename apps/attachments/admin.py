from typing import Any

from django.http import FileResponse, Http404, HttpRequest
from django.urls import URLPattern, path
from django.utils.html import format_html

from apps.attachments.views import file_response
from apps.core.admin import RecordAdmin
from apps.core.display import admin_url


class FilesAdmin(RecordAdmin):
    """Whoever may see a record may open the private files that it points to."""

    file_fields: tuple[str, ...] = ()

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_file"
        download = path("<int:pk>/file/<slug:field>/", self.admin_site.admin_view(self.file_view), name=name)
        return [download, *super().get_urls()]

    def file_view(self, request: HttpRequest, pk: int, field: str) -> FileResponse:
        row = self.viewable_row(request, pk)
        if field not in self.file_fields or not getattr(row, field):
            raise Http404
        return file_response(getattr(row, field))

    def fact(self, request: HttpRequest, row: Any, name: str) -> tuple[Any, Any]:
        label, shown = super().fact(request, row, name)
        if name in self.file_fields and getattr(row, name):
            shown = format_html('<a class="fc-link" href="{}">{}</a>', admin_url(self, "file", row.pk, name), shown)
        return label, shown
