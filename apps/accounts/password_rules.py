from django.contrib.auth.password_validation import MinimumLengthValidator
from django.utils.translation import gettext as _


class LongEnough(MinimumLengthValidator):
    def get_error_message(self) -> str:
        """Django's own sentence is missing from its Chinese catalogue."""
        return _("This password is too short. It needs at least %(count)s characters.") % {"count": self.min_length}
