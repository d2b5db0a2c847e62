import re

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from apps.core.types.text import compact


def licence_number(typed: str) -> str:
    """A unified social credit code, or the registration number of an older licence."""
    number = compact(typed).upper()
    if number and not re.fullmatch(r"[0-9A-Z]{18}|[0-9]{15}", number):
        message = _("A unified social credit code has 18 digits and letters. This has %(count)s characters.")
        raise ValidationError(message % {"count": len(number)})
    return number
