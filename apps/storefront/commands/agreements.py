from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.attachments import rich_text
from apps.attachments.rich_text_forms import RichTextInput
from apps.core import errors
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm, like
from apps.core.errors import BusinessError
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import require_whole_domain
from apps.storefront.models import Agreement, Consent

Kind = Agreement.Kind
PUBLISH = "storefront.publish_agreement"
ASKED_AGAIN = _("A published version cannot be changed. Every buyer is asked to agree to it before their next order.")


class TermsForm(CommandForm):
    kind = Kind.TERMS

    content = RichTextInput(label=_("Text"), takes_pictures=False)
    changes = like(Agreement, "changes", help_text=_("Buyers read this when they are asked to agree again."))

    def prepare(self) -> None:
        if current := Agreement.current().filter(kind=self.kind).first():
            self.initial["content"] = current.content
        else:
            del self.fields["changes"]


class PrivacyForm(TermsForm):
    kind = Kind.PRIVACY


def _publish(ctx: Context, kind: str, content: str, changes: str) -> Agreement:
    require_whole_domain(ctx.user, Domain.SHOP)
    current, content = Agreement.current().filter(kind=kind).first(), rich_text.sanitised(content)
    if not content:
        raise errors.invalid(_("The text is empty."))
    if current and current.content == content:
        raise BusinessError("NOTHING_CHANGED", _("This text is the same as %(agreement)s.") % {"agreement": current})
    edition = current.edition + 1 if current else 1
    with errors.unless_taken(errors.version_conflict()):
        return Agreement.objects.create(
            kind=kind, edition=edition, content=content, changes=changes, created_by=ctx.user, created_at=ctx.now
        )


@command("AGREEMENT_PUBLISH_TERMS", label=_("Publish terms of service"), perm=PUBLISH, form=TermsForm, hint=ASKED_AGAIN)
def publish_terms(ctx: Context, *, content: str, changes: str = "") -> Agreement:
    return _publish(ctx, Kind.TERMS, content, changes)


@command(
    "AGREEMENT_PUBLISH_PRIVACY", label=_("Publish a privacy policy"), perm=PUBLISH, form=PrivacyForm, hint=ASKED_AGAIN
)
def publish_privacy_policy(ctx: Context, *, content: str, changes: str = "") -> Agreement:
    return _publish(ctx, Kind.PRIVACY, content, changes)


@command(
    "AGREEMENT_CONSENT",
    label=_("Agree to the terms and the privacy policy"),
    perm=BUYER,
    hint=_("Name the versions that the buyer was shown. One that is no longer current is refused."),
    in_admin=False,
)
def give_consent(ctx: Context, *, agreement_ids: Sequence[int]) -> User:
    user = ctx.lock_row(User, ctx.user.pk)
    if {*agreement_ids} - {*Agreement.current().values_list("pk", flat=True)}:
        raise BusinessError("AGREEMENT_OUTDATED", _("A newer version has just been published. Please read that one."))
    for pk in sorted({*agreement_ids} - {*user.consents.values_list("agreement", flat=True)}):
        Consent.objects.create(user=user, agreement_id=pk, created_at=ctx.now)
    return user
