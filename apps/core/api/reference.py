from functools import cache
from typing import Any

from django.http import HttpResponse
from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request


@cache
def _document(language: str, renderer: Any) -> bytes:
    """Making it takes seconds, and anyone may ask for it."""
    return renderer().render(SchemaGenerator().get_schema(public=True), renderer_context={})


class SchemaView(SpectacularAPIView):
    schema: Any = None
    content_negotiation_class: Any = DefaultContentNegotiation

    def get(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        renderer: Any = request.accepted_renderer
        document = _document(translation.get_language(), renderer.__class__)
        return HttpResponse(document, f"{renderer.media_type}; charset=utf-8")
