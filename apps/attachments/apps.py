from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AttachmentsConfig(AppConfig):
    name = "apps.attachments"
    verbose_name = _("Files")
    parts = ("evidence",)

    def ready(self) -> None:
        from apps.attachments.operation_files import discard, keep
        from apps.core.operations.files import STORE

        STORE.update(keep=keep, discard=discard)
