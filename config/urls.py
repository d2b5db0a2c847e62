from django.contrib import admin
from django.contrib.auth.decorators import user_passes_test
from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularSwaggerView

from apps.cloud.settlement.views import simulator
from apps.core.admin import merchants
from apps.core.api.reference import SchemaView
from apps.places.pickers import region_choices

for_staff = user_passes_test(lambda user: not getattr(user, "is_buyer", True))

buyer_api = [
    path("", include("apps.cloud.purchases.api")),  # Routes are tried in order, and flash sales bring the crowds.
    path("", include("apps.storefront.api")),
    path("", include("apps.payments.api")),
    path("", include("apps.orders.api")),
    path("", include("apps.accounts.api")),
    path("", include("apps.accounts.sms.api")),
    path("", include("apps.accounts.wechat.api")),
    path("", include("apps.notifications.api")),
    path("", include("apps.places.api")),
    path("", include("apps.wallets.api")),
    path("", include("apps.catalog.api")),
    path("", include("apps.cloud.activities.api")),
    path("", include("apps.cloud.settlement.api")),
    path("", include("apps.fulfillment.api")),
    path("", include("apps.cloud.purchases.shipping.api")),
    path("", include("apps.cloud.purchases.pickup.api")),
    path("", include("apps.farm.land.api")),
    path("", include("apps.farm.adoption.api")),
    path("", include("apps.farm.production.api")),
    path("", include("apps.farm.harvest.api")),
    path("", include("apps.trace.api")),
    path("", include("apps.incidents.plans.api")),
    path("", include("apps.incidents.recall.api")),
]
field_api = [
    path("", include("apps.accounts.service.field_api")),
    path("", include("apps.accounts.service.two_step_api")),
    path("", include("apps.attachments.evidence.field_api")),
    path("", include("apps.support.field_api")),
    path("", include("apps.cloud.supply.field_api")),
    path("", include("apps.farm.harvest.inspection_api")),
    path("", include("apps.fulfillment.field_api")),
    path("", include("apps.cloud.purchases.pickup.field_api")),
    path("", include("apps.farm.production.field_api")),
    path("", include("apps.farm.harvest.field_api")),
    path("", include("apps.incidents.field_api")),
]

urlpatterns = [
    path("api/v1/", include(buyer_api)),
    path("", include("apps.core.operations.api")),
    path("", include("apps.attachments.urls")),
    path("", include("apps.overseas.resources.urls")),
    path("", include("apps.overseas.inventory.urls")),
    path("", include("apps.storefront.urls")),
    path("", include("apps.demo.urls")),
    path("field/", TemplateView.as_view(template_name="field/page.html"), name="field"),
    path("field/worker.js", TemplateView.as_view(template_name="phone/worker.js", content_type="text/javascript")),
    path("", include("apps.accounts.urls")),
    path("admin/simulate/", admin.site.admin_view(simulator), name="simulate"),
    path("", include("apps.trace.urls")),
    path("", include("apps.reports.urls")),
    path("", include("apps.console.urls")),
    path("", include("apps.ops.urls")),
    path("", include("apps.support.urls")),
    path("admin/", admin.site.urls),
    path("merchant/", merchants.site.urls),
    path("i18n/", include("django.conf.urls.i18n")),
    path("regions/", for_staff(region_choices), name="region-choices"),
    path("api/schema/", SchemaView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerView.as_view(), name="api-docs"),
    path("api/field/v1/", include((field_api, "field-api"))),
]

handler400 = "apps.core.views.bad_request"
handler403 = "apps.core.views.permission_denied"
handler404 = "apps.core.views.not_found"
handler500 = "apps.core.views.server_error"
