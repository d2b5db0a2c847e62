from django.apps import AppConfig


class CrmebConfig(AppConfig):
    name = "apps.crmeb"
