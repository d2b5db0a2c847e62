from django.contrib import admin
from django.urls import path

from apps.core.admin import merchants
from apps.reports.earnings import views as earnings
from apps.reports.explain.views import explain_bill, explain_ledger_row
from apps.reports.forecast.views import forecast
from apps.reports.merchants import views as for_merchants
from apps.reports.month_end import views as month_end
from apps.reports.owed import views as owed
from apps.wallets.models import Bill, MerchantBill

for_staff, in_portal = admin.site.admin_view, merchants.site.admin_view

urlpatterns = [
    path("admin/earnings/", for_staff(earnings.earnings), name="earnings"),
    path("admin/earnings/rows/", for_staff(earnings.rows), name="earnings-rows"),
    path("admin/owed/", for_staff(owed.what_we_owe), name="owed"),
    path("admin/owed/<slug:code>/", for_staff(owed.rows), name="owed-rows"),
    path("admin/forecast/<int:pk>/", for_staff(forecast), name="forecast"),
    path("admin/month-end/", for_staff(month_end.month_end), name="month-end"),
    path("admin/month-end/<slug:account>/<slug:movement>/", for_staff(month_end.rows), name="month-end-rows"),
    path("admin/explain/bill/<int:pk>/", for_staff(explain_bill), {"model": Bill}, "explain-bill"),
    path(
        "admin/explain/merchant-bill/<int:pk>/",
        for_staff(explain_bill),
        {"model": MerchantBill},
        "explain-merchantbill",
    ),
    path("admin/explain/ledger-row/<int:pk>/", for_staff(explain_ledger_row), name="explain-ledgerrow"),
    path("merchant/sales/", in_portal(for_merchants.sales), name="merchant-sales"),
    path("merchant/sales/<slug:column>/", in_portal(for_merchants.sales_rows), name="merchant-sales-rows"),
    path("merchant/coming/<slug:code>/", in_portal(for_merchants.coming_rows), name="merchant-coming"),
]
