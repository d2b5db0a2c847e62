from django.contrib import admin
from django.urls import include, path

from apps.console.explain.views import explain_bill, explain_ledger_row
from apps.console.health.views import health
from apps.console.month_end.views import month_end
from apps.console.search.views import search
from apps.wallets.models import Bill, MerchantBill

for_staff = admin.site.admin_view

urlpatterns = [
    path("", include("apps.console.handbook")),
    path("admin/health/", for_staff(health), name="health"),
    path("admin/find/", for_staff(search), name="find"),
    path("admin/month-end/", for_staff(month_end), name="month-end"),
    path("admin/explain/bill/<int:pk>/", for_staff(explain_bill), {"model": Bill}, "explain-bill"),
    path(
        "admin/explain/merchant-bill/<int:pk>/",
        for_staff(explain_bill),
        {"model": MerchantBill},
        "explain-merchantbill",
    ),
    path("admin/explain/ledger-row/<int:pk>/", for_staff(explain_ledger_row), name="explain-ledgerrow"),
]
