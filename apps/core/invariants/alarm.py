"""Emails a failed `verify` at once. It does not go through the outbox, which may be what is broken."""

import logging

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.mail import send_mail
from django.utils import translation
from django.utils.translation import gettext as _

from apps.core.invariants.registry import count_of

logger = logging.getLogger(__name__)


def raise_alarm(findings: dict[str, list[str]]) -> None:
    """Only names and counts leave the system: a finding can name a person."""
    failed = {name: count_of(problems) for name, problems in findings.items() if problems}
    logger.error("verify failed: %s", ", ".join(failed), extra={"checks": failed})
    superusers = get_user_model().objects.filter(is_superuser=True, is_active=True).exclude(confirmed_email="")
    receivers = sorted({*settings.ALERT_EMAILS, *superusers.values_list("confirmed_email", flat=True)})
    if not (settings.EMAIL_URL and receivers):
        return
    with translation.override(settings.LANGUAGE_CODE):
        subject = _("Fengcang: the check of the books failed")
        advice = _(
            "These checks failed. For the findings, check the books on System health, or see the upgrade's record."
        )
    counts = "\n".join(f"{name}: {count}" for name, count in failed.items())
    try:
        send_mail(subject, f"{advice}\n\n{counts}\n\n{settings.PUBLIC_URL}/admin/health/", None, receivers)
    except (OSError, ValueError):
        logger.exception("The failure of verify could not be emailed")
