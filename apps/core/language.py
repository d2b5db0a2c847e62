from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.cache import patch_vary_headers

View = Callable[[HttpRequest], HttpResponse]


def language_middleware(get_response: View) -> View:
    """Pages stay Chinese until their user switches; API clients choose with Accept-Language."""

    def middleware(request: HttpRequest) -> HttpResponse:
        chosen = request.path.startswith("/api/") or settings.LANGUAGE_COOKIE_NAME in request.COOKIES
        language = translation.get_language_from_request(request) if chosen else settings.LANGUAGE_CODE
        with translation.override(language):
            response = get_response(request)
        response.headers.setdefault("Content-Language", language)
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return middleware
