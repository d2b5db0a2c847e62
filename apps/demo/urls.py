from django.urls import path

from apps.demo.views import play_cashier

urlpatterns = [path("shop/play-cashier/<slug:number>/", play_cashier, name="play-cashier")]
