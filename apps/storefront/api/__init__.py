from django.urls import path

from apps.core.api.views import routes
from apps.storefront.api import account, basics, home, site, window

urlpatterns = [
    path("clock", basics.ClockView.as_view()),
    path("home", home.HomeView.as_view()),
    path("labels", basics.LabelsView.as_view()),
    path("site", site.SiteView.as_view()),
    path("me/consents", account.ConsentsView.as_view()),
    path("me/data", account.OwnDataView.as_view()),
    path("me/closing", account.ClosingView.as_view()),
    path("share/<slug:kind>/<slug:key>", window.ShareView.as_view()),
    *routes(
        {"agreements": site.AgreementViewSet, "banners": window.BannerViewSet, "merchants": window.MerchantViewSet}
    ),
]
