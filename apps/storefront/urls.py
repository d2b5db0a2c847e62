from django.urls import path
from django.views.generic import RedirectView

from apps.storefront import views

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="shop")),
    path("shop/", views.shop, name="shop"),
    path("shop/cashier/<int:pk>/", views.back_from_provider, name="shop-cashier"),
    path("shop/s/<slug:kind>/<slug:key>", views.shared, name="shared"),
    path("shop/my-data/<str:token>", views.own_data_file, name="own-data"),
]
