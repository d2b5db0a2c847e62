"""Pictures in a form. Each is uploaded when it is chosen, so the form holds addresses and a refusal loses none."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied, ValidationError
from django.forms import Script
from django.http import HttpRequest, JsonResponse
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.attachments.addresses import OWN_IMAGE, validate_image_address
from apps.attachments.commands import upload_picture
from apps.attachments.models import Attachment
from apps.attachments.uploads import UploadInput
from apps.core.admin import MasterAdmin
from apps.core.commands import Context
from apps.core.errors import BusinessError


def require_uploaded(addresses: Collection[str]) -> None:
    names = {address.rpartition("/")[2] for address in addresses}
    stored = Attachment.objects.filter(stored_name__in=names, is_public=True)
    if not all(map(OWN_IMAGE.fullmatch, addresses)) or stored.count() != len(names):
        raise ValidationError(_("A picture is from another site. Save it on your computer, then upload it here."))


class PictureWidget(forms.TextInput):
    class Media:
        css = {"all": ["attachments/editing.css"]}
        js = [Script("attachments/picture.js", type="module")]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        address = value if OWN_IMAGE.fullmatch(value or "") else ""
        context = {"name": name, "value": value or "", "address": address, "id": attrs["id"]}
        return render_to_string("attachments/picture_input.html", context)


class PictureInput(forms.CharField):
    """Cleans to an address."""

    widget = PictureWidget

    def validate(self, value: str) -> None:
        super().validate(value)
        require_uploaded([value] if value else [])


class PicturesAdmin(MasterAdmin):
    """Its form takes pictures, in columns of `image_address` or in rich text."""

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if validate_image_address in db_field.validators:
            return db_field.formfield(form_class=PictureInput)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        return [path("picture/", self.admin_site.admin_view(require_POST(self.upload_view))), *super().get_urls()]

    def upload_view(self, request: HttpRequest) -> JsonResponse:
        if not (self.has_add_permission(request) or self.has_change_permission(request)):
            raise PermissionDenied
        try:
            picture: Any = UploadInput().clean(request.FILES.get("file"))
            kept = upload_picture(Context.from_request(request, "admin"), picture=picture)
        except ValidationError as error:
            return JsonResponse({"message": " ".join(error.messages)}, status=400)
        except BusinessError as error:
            return JsonResponse({"message": error.message}, status=error.status)
        return JsonResponse({"address": kept.address})
