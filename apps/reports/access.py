from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import has_whole_domain

EARNINGS, FORECASTS = "reports.view_earnings", "reports.view_forecast"


def sees_earnings(request: HttpRequest) -> bool:
    """They are the whole company's, so no narrower scope will do."""
    return request.user.has_perm(EARNINGS) and has_whole_domain(request.user, Domain.FINANCE)


def require_earnings(request: HttpRequest) -> None:
    if not sees_earnings(request):
        raise PermissionDenied
