from django.urls import path

from apps.storefront import views

urlpatterns = [
    path("shop/", views.shop, name="shop"),
    path("shop/cashier/<int:pk>/", views.back_from_provider, name="shop-cashier"),
]
