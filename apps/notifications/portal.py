from django.http import HttpRequest

from apps.core.admin import MerchantPage, merchant_page
from apps.notifications.admin import MessageAdmin
from apps.notifications.models import Message


@merchant_page(Message)
class InboxPage(MerchantPage, MessageAdmin):
    change_list_template = MessageAdmin.change_list_template

    def history(self, request: HttpRequest, row: Message) -> list:
        return []
