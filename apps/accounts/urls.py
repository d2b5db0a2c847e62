"""Pages that the admin and the merchant portal share. They go before both sites' own."""

from django.contrib import admin
from django.urls import path

from apps.accounts.email_pages import confirm_email_page, email_page
from apps.accounts.two_step import two_step_page
from apps.accounts.views import ChangePasswordView, ResetPasswordView, sign_in_page
from apps.core.admin import merchants

urlpatterns = [
    path("reset/<uidb64>/<token>/", ResetPasswordView.as_view(), name="reset-password"),
    path("email/<token>/", confirm_email_page, name="confirm-email"),
]
for site in (admin.site, merchants.site):
    site.login_template = "accounts/login.html"
    urlpatterns += [
        path(f"{site.name}/two-step/", site.admin_view(two_step_page), {"site": site}),
        path(f"{site.name}/email/", site.admin_view(email_page), {"site": site}),
        path(f"{site.name}/login/", sign_in_page, {"site": site}),
        path(f"{site.name}/password_change/", site.admin_view(ChangePasswordView.as_view(site=site))),
    ]
