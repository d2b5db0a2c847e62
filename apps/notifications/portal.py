from apps.core.admin import MerchantPage, merchant_page
from apps.notifications.admin import MessageAdmin
from apps.notifications.models import Message


@merchant_page(Message)
class InboxPage(MerchantPage, MessageAdmin):
    list_display = ("title", "summary", "sent_at", "reading")
    list_filter = MessageAdmin.list_filter
    queues = MessageAdmin.queues
    change_list_template = MessageAdmin.change_list_template
