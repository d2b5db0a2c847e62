from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.core.commands import SIGNED_IN, Context, command
from apps.core.errors import BusinessError

PICTURES_A_DAY = 500


@command("PICTURE_UPLOAD", label=_("Upload a picture"), perm=SIGNED_IN, in_admin=False)
def upload_picture(ctx: Context, *, picture: Upload) -> Attachment:
    """For a form that is still being filled in. Its page has checked that this person may save it."""
    user = ctx.lock_row(User, ctx.user.pk)
    recent = Attachment.objects.filter(created_by=user, is_public=True, created_at__gt=ctx.now - timedelta(days=1))
    if same := recent.filter(sha256=picture.sha256).first():
        return same
    if recent.count() >= PICTURES_A_DAY:
        message = _("One account can upload %(limit)s pictures in 24 hours.") % {"limit": PICTURES_A_DAY}
        raise BusinessError("TOO_MANY_UPLOADS", message, status=429)
    return Attachment.keep(ctx, picture, merchant_id=user.merchant_id, public=True)
