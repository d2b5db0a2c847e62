from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload, UploadInput
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, date_input, plausible_year
from apps.storefront.licence_numbers import licence_number


class LicenceForm(CommandForm):
    prefill = True

    licence_name = forms.CharField(label=_("Name on the business licence"), max_length=100)
    licence_no = forms.CharField(label=_("Unified social credit code"), max_length=40)
    last_day = forms.DateField(
        label=_("Last day of validity"),
        required=False,
        widget=date_input(),
        validators=[plausible_year],
        help_text=_("Leave empty if it has no end."),
    )
    picture = UploadInput(label=_("Picture"))

    def prepare(self) -> None:
        self.fields["picture"].required = not self.target.licence_image
        if self.target.licence_ends_at:
            self.initial["last_day"] = timezone.localdate(self.target.licence_ends_at) - timedelta(days=1)

    def clean_licence_no(self) -> Any:
        return licence_number(self.cleaned_data["licence_no"])


@command(
    "MERCHANT_RECORD_LICENCE",
    label=_("Record the business licence"),
    perm="accounts.change_merchant",
    form=LicenceForm,
    hint=_("Check it against the original first. Buyers see it on the merchant's page in the shop."),
    when=lambda merchant: not merchant.is_platform,
)
def record_licence(
    ctx: Context,
    merchant: Merchant,
    *,
    licence_name: str,
    licence_no: str,
    picture: Upload | None = None,
    last_day: date | None = None,
) -> None:
    ends_at = timezone.make_aware(datetime.combine(last_day + timedelta(days=1), time())) if last_day else None
    if ends_at and ends_at <= ctx.now:
        raise errors.invalid(_("This licence has already expired."))
    if picture is None and licence_no != merchant.licence_no:
        raise errors.invalid(_("The code is a new one, so choose a picture of that licence."))
    merchant.licence_name, merchant.licence_no, merchant.licence_ends_at = licence_name, licence_no, ends_at
    if picture:
        merchant.licence_image = Attachment.keep(ctx, picture, merchant_id=merchant.pk, public=True).address
    merchant.store(ctx)
