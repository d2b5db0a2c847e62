import re

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.attachments.addresses import image_address
from apps.core.records import Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.phone_numbers import PhoneField
from apps.core.types.text import compact
from apps.storefront.licence_numbers import licence_number


class ShopSettings(Versioned):
    """One row: whose shop this is, and how buyers reach them."""

    BANK = ("bank_account_name", "bank_name", "bank_account_no")

    name = models.CharField(_("shop name"), max_length=30)
    slogan = models.CharField(_("slogan"), max_length=60, blank=True)
    logo = image_address(_("logo"), help_text=_("A square picture."))
    colour = models.CharField(
        _("colour"),
        max_length=7,
        default="#24693a",
        validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z", _("Write a colour such as #24693a."))],
        help_text=_("Of buttons and headings. A light one is darkened until white text can be read on it."),
    )
    service_phone = PhoneField(_("customer service phone"), blank=True)
    service_hours = models.CharField(_("service hours"), max_length=60, blank=True)
    wechat_id = models.CharField(_("customer service WeChat name"), max_length=50, blank=True)
    wechat_qr = image_address(_("customer service WeChat code"))
    bank_account_name = models.CharField(_("name on the account"), max_length=100, blank=True)
    bank_name = models.CharField(_("bank and branch"), max_length=100, blank=True)
    bank_account_no = models.CharField(_("bank account number"), max_length=40, blank=True)
    company_name = models.CharField(_("name on the business licence"), max_length=100, blank=True)
    licence_no = models.CharField(_("unified social credit code"), max_length=24, blank=True)
    licence_image = image_address(_("business licence"))
    icp_no = models.CharField(_("ICP filing number"), max_length=40, blank=True)

    scope = Scope("shop", "system")

    class Meta:
        verbose_name = verbose_name_plural = _("shop settings")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return self.name or gettext("Fengcang shop")

    @classmethod
    def load(cls) -> "ShopSettings":
        """`migrate` makes the row."""
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    def clean(self) -> None:
        self.bank_account_no = compact(self.bank_account_no).replace("-", "")
        given = [getattr(self, name) for name in self.BANK]
        problems = {
            name: gettext("Give the account's name, bank and number together, or none of them.")
            for name, value in zip(self.BANK, given, strict=True)
            if any(given) and not value
        }
        if self.bank_account_no and not re.fullmatch(r"[0-9]{8,32}", self.bank_account_no):
            problems["bank_account_no"] = gettext("A bank account number has 8 to 32 digits.")
        try:
            self.licence_no = licence_number(self.licence_no)
        except ValidationError as error:
            problems["licence_no"] = error.messages[0]
        if problems:
            raise ValidationError(problems)
