"""The one picture of a farm, a plot, a plan or the like."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload, UploadInput
from apps.core.commands import Context
from apps.core.commands.forms import CommandForm
from apps.core.display import EMPTY
from apps.core.records import Versioned


class PictureForm(CommandForm):
    picture = UploadInput(label=_("Picture"))


def set_picture(ctx: Context, row: Versioned, column: str, picture: Upload) -> None:
    """The earlier file stays, because orders keep its address."""
    setattr(row, column, Attachment.keep(ctx, picture, merchant_id=None, public=True).address)
    row.store(ctx)


def shown_picture(column: str, label: Any) -> Callable[..., str]:
    """An admin method that shows the picture in place of its address."""

    @admin.display(description=label)
    def picture(self: Any, row: Versioned) -> str:
        address = getattr(row, column)
        return format_html('<a href="{0}"><img src="{0}?w=400" alt="" width="220"></a>', address) if address else EMPTY

    return picture
