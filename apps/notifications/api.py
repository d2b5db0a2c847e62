from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core import clock
from apps.core.api.serializers import RowSerializer
from apps.core.api.views import PublicViewSet, routes
from apps.notifications.models import Message, Template
from apps.notifications.registry import Audience


class MessageSerializer(RowSerializer):
    title = serializers.CharField(source="as_read.title")
    body = serializers.CharField(source="as_read.body", help_text="Plain text. Never show it as HTML.")

    class Meta:
        model = Message
        fields = ("id", "template_code", "title", "body", "business_type", "business_id", "sent_at", "read_at")


class UnreadCountSerializer(serializers.Serializer):
    unread_count = serializers.IntegerField()


class ReadAllSerializer(serializers.Serializer):
    up_to_id = serializers.IntegerField(
        required=False, min_value=1, help_text="The newest message on screen, so that later ones stay unread."
    )


class SubscriptionSerializer(RowSerializer):
    class Meta:
        model = Template
        fields = ("code", "wechat_template_id")


class MessageFilter(django_filters.FilterSet):
    unread = django_filters.BooleanFilter("read_at", "isnull")


class MessageViewSet(PublicViewSet):
    """Your own inbox, newest first. Marking twice does no harm, so it needs no idempotency key."""

    permission_classes = (IsAuthenticated,)
    queryset = Message.objects.none()
    serializer_class = MessageSerializer
    filterset_class = MessageFilter

    def get_queryset(self) -> Any:
        return Message.of(self.request.user.pk).order_by("-pk")

    def _unread(self) -> Any:
        return self.get_queryset().filter(read_at__isnull=True)

    @extend_schema(responses={200: UnreadCountSerializer})
    @action(["get"], detail=False, url_path="unread-count")
    def unread_count(self, request: Request) -> Response:
        """How many messages are unread."""
        return Response({"unread_count": self._unread().count()})

    @extend_schema(request=None, responses={200: MessageSerializer})
    @action(["post"], detail=True)
    def read(self, request: Request, pk: str) -> Response:
        """Mark one message as read."""
        self._unread().filter(pk=pk).update(read_at=clock.now())
        return Response(MessageSerializer(self.get_object()).data)

    @extend_schema(request=ReadAllSerializer, responses={200: UnreadCountSerializer})
    @action(["post"], detail=False, url_path="read-all")
    def read_all(self, request: Request) -> Response:
        """Mark all messages as read."""
        body = ReadAllSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        newest = body.validated_data.get("up_to_id")
        self._unread().filter(**({"pk__lte": newest} if newest else {})).update(read_at=clock.now())
        return Response({"unread_count": self._unread().count()})

    @extend_schema(responses={200: SubscriptionSerializer(many=True)})
    @action(["get"], detail=False, url_path="wechat-templates", pagination_class=None, filterset_class=None)
    def wechat_templates(self, request: Request) -> Response:
        """The template ids that a mini-program can pass to `wx.requestSubscribeMessage`."""
        for_buyers = Template.objects.filter(
            is_active=True, audience__in=[Audience.BUYER, Audience.ACCOUNT_HOLDER, Audience.ANYONE]
        )
        return Response(
            SubscriptionSerializer(for_buyers.exclude(wechat_template_id="").order_by("code"), many=True).data
        )


urlpatterns = routes({"messages": MessageViewSet})
