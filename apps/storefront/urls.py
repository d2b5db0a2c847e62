from django.urls import path
from django.views.generic import TemplateView

urlpatterns = [path("shop/", TemplateView.as_view(template_name="shop/page.html"), name="shop")]
