"""The root of the field API, and what its endpoints share."""

from typing import Any

from django.db.models import Q, QuerySet
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.api import LoginView, LogoutView
from apps.accounts.models import ServiceProfile, ServiceScope, User
from apps.core import clock
from apps.core.api.camera import BarcodeView
from apps.core.api.schema import Schema
from apps.core.api.serializers import RowSerializer
from apps.core.errors import BusinessError
from apps.core.scopes.filter import scoped
from apps.core.types.ids import ID_PATTERN


def workspaces_of(user: User) -> list[str]:
    if not user.is_service:
        return [ServiceProfile.Workspace.FARM_WORK, ServiceProfile.Workspace.FARM_DESK]
    profile = ServiceProfile.objects.filter(service=user).first()
    return profile.workspaces if profile else []


class IsFieldStaff(BasePermission):
    """Service staff who may enter a workspace, and the platform's. Merchants' staff have the portal, which shows less.

    Reading needs the view's `view_perm`; each command checks its own permission.
    """

    def has_permission(self, request: Request, view: Any) -> bool:
        user: Any = request.user
        if not user.is_authenticated or not (user.is_service or user.is_staff):
            return False
        if user.is_service and not workspaces_of(user):
            if ServiceProfile.objects.filter(service=user).exists():
                view.check_throttles(request)
                message = _("Your workspace is closed. Ask an administrator to open it.")
                raise BusinessError("PERMISSION_DENIED", message, status=403, details={"workspaces_closed": True})
            return False
        return request.method not in ("GET", "HEAD") or not view.view_perm or user.has_perm(view.view_perm)


class FieldSchema(Schema):
    def get_operation_id(self) -> str:
        """Buyers have routes of the same names."""
        return f"field_{super().get_operation_id()}"


class FieldView(APIView):
    schema = FieldSchema()
    permission_classes: Any = (IsFieldStaff,)
    view_perm = ""


class FieldViewSet(FieldView, viewsets.GenericViewSet):
    """The rows of `queryset` that lie within a duty which carries `view_perm`."""

    lookup_value_regex = ID_PATTERN

    def get_queryset(self) -> QuerySet:
        rows = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return rows
        return scoped(self.request.user, rows, perm=self.view_perm)


class FieldLoginView(LoginView):
    schema = FieldSchema()


class FieldLogoutView(LogoutView):
    schema = FieldSchema()


class FieldBarcodeView(FieldView, BarcodeView):
    pass


class DutySerializer(RowSerializer):
    label = serializers.CharField(source="__str__")  # type: ignore[assignment]
    workspace = serializers.CharField(help_text="The duty gives no access while this is closed.")

    class Meta:
        model = ServiceScope
        fields = ("duty_code", "label", "workspace", "scope_type", "scope_object_id", "scope_object_name", "valid_to")


class WorkerSerializer(RowSerializer):
    duties = DutySerializer(many=True, source="current_duties")
    permissions = serializers.ListField(child=serializers.CharField(), source="held_permissions")
    scope_version = serializers.IntegerField(
        source="service_profile.scope_version", allow_null=True, help_text="Rises whenever duties or workspaces change."
    )
    workspaces = serializers.ListField(
        child=serializers.ChoiceField(ServiceProfile.Workspace.values),
        help_text="Those that this person may enter, beginning with the one in which they start.",
    )

    class Meta:
        model = User
        fields = ("id", "username", "name", "kind", "duties", "permissions", "scope_version", "workspaces")


class WorkerView(FieldView):
    @extend_schema(responses={200: WorkerSerializer})
    def get(self, request: Request) -> Response:
        """Who is signed in, and what they may do now. It is for showing screens: every request is checked afresh."""
        user: Any = request.user
        now = clock.now()
        current = Q(valid_to__isnull=True) | Q(valid_to__gt=now)
        duties = user.duties.filter(current, status=ServiceScope.Status.ENABLED, valid_from__lte=now)
        user.current_duties, user.held_permissions = duties.order_by("pk"), sorted(user.get_all_permissions())
        user.workspaces = workspaces_of(user)
        return Response(WorkerSerializer(user).data)


urlpatterns = [
    path("auth/login", FieldLoginView.as_view()),
    path("auth/logout", FieldLogoutView.as_view()),
    path("barcodes", FieldBarcodeView.as_view()),
    path("me", WorkerView.as_view()),
]
