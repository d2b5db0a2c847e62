import re
from collections.abc import Callable
from functools import cache
from typing import Any, cast

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from apps.core.api.serializers import ErrorSerializer, form_schema
from apps.core.commands import Command, Context
from apps.core.commands.forms import CommandForm
from apps.core.errors import BusinessError
from apps.core.records import direct
from apps.core.scopes.filter import owns, scoped
from apps.core.types.ids import ID_PATTERN

KEY_PATTERN = r"^[!-~]{1,128}$"
IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    required=True,
    pattern=KEY_PATTERN,
    description="A new value, such as a UUID, for each action. Send the same one again when retrying.",
)
VERSION = serializers.IntegerField(allow_null=True)
YES_OR_NO = serializers.BooleanField()
# For a view that a business rule can refuse. The schema adds the errors of input, access and limits itself.
REFUSAL = {409: ErrorSerializer}
# Turns the name of a form's field into the API's name for it.
Spelling = Callable[[str], str]


class IsBuyer(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return bool(request.user.is_authenticated and request.user.is_buyer)


class PublicViewSet(viewsets.ReadOnlyModelViewSet):
    permission_classes: Any = ()
    lookup_value_regex = ID_PATTERN


class BuyerViewSet(PublicViewSet):
    """A buyer's own rows."""

    permission_classes = (IsBuyer,)

    def get_queryset(self) -> QuerySet:
        return scoped(self.request.user, super().get_queryset())

    def own_row(self, *only: str) -> Any:
        """`get_object` for a hot path: the row alone, without what the queryset fetches for a list."""
        for row in direct.select(cast(QuerySet, self.queryset).model, only=only, id=int(self.kwargs["pk"])):
            if owns(self.request.user, row):
                return row
        raise Http404


def routes(resources: dict[str, Any]) -> list[Any]:
    router = SimpleRouter(trailing_slash=False)
    for prefix, viewset in resources.items():
        router.register(prefix, viewset, basename=prefix.replace("/", "-"))
    return router.urls


def _read(field: Any, name: str, value: Any) -> Any:
    try:
        return field.run_validation(value)
    except ValidationError as error:
        raise ValidationError({name: error.detail}) from None


class FormError(ValidationError):
    def __init__(self, form: forms.Form, spell: Spelling) -> None:
        named = {name if name == NON_FIELD_ERRORS else spell(name): found for name, found in form.errors.items()}
        super().__init__({name: list(map(str, found)) for name, found in named.items()})
        self.form = form


def read_form(
    request: Request, form_class: type[CommandForm], target: Any = None, spell: Spelling = str
) -> dict[str, Any]:
    data = request.data
    names = {spell(name): name for name in form_class.base_fields}
    lists = {spell(name) for name, field in form_class.base_fields.items() if getattr(field, "takes_ids", False)}
    if nested := [name for name in names if name not in lists and isinstance(data.get(name), dict | list)]:
        raise ValidationError({name: [_("Send a single value.")] for name in nested})
    # As text, the way that a browser would send them.
    text = {
        names.get(name, name): value if name in lists else str(value)
        for name, value in data.items()
        if value is not None
    }
    for name, field in form_class.base_fields.items():
        if isinstance(field, forms.BooleanField) and text.get(name):
            text[name] = str(_read(YES_OR_NO, spell(name), text[name]))  # A checkbox would take "0" for a tick.
    form = form_class(text, actor=request.user, target=target)
    if not form.is_valid():
        raise FormError(form, spell)
    return form.inputs()


def request_context(request: Request) -> Context:
    key = request.headers.get("Idempotency-Key", "")
    if not re.fullmatch(KEY_PATTERN, key):
        message = _("Send an Idempotency-Key header: 1 to 128 visible ASCII characters, new for each action.")
        raise BusinessError("IDEMPOTENCY_KEY_REQUIRED", message, status=400)
    version = _read(VERSION, "version", request.data.get("version"))
    return Context.from_request(request, "api", request_id=key, expected_version=version)


def respond(
    request: Request,
    command: Command[..., Any],
    target: Any,
    output: Any,
    body: Any = None,
    status: int = 200,
    spell: Spelling = str,
) -> Response:
    ctx = request_context(request)
    if body:
        serializer = body(data=request.data)
        serializer.is_valid(raise_exception=True)
        inputs = serializer.validated_data
    else:
        inputs = read_form(request, command.form, target, spell)
    outcome = command.run(ctx, target, inputs, presenter(output), status)
    return Response(outcome.response, status, headers={"Idempotent-Replay": "true"} if outcome.replayed else {})


@cache
def presenter(output: Any) -> Callable[[Any], Any]:
    """One serializer serves every request. Building its fields takes longer than using them."""
    serializer = output()
    return serializer.to_representation


def documented(
    command: Command[..., Any], output: Any, body: Any = None, status: int = 200, spell: Spelling = str
) -> Any:
    """The schema of a view that calls `respond` with the same arguments."""
    version = serializers.IntegerField(required=False, help_text="Refuse unless the record still has this version.")
    name = command.function.__name__.title().replace("_", "") + "Request"
    return extend_schema(
        summary=command.label,
        description=command.hint or command.label,
        request=body or form_schema(name, command.form, spell, **({} if status == 201 else {"version": version})),
        responses={status: output, **REFUSAL},
        parameters=[IDEMPOTENCY_KEY],
    )


def endpoint(name: str, command: Command[..., Any], output: Any, body: Any = None, spell: Spelling = str) -> Any:
    """A viewset method that runs a command: POST on the collection for `create`, else on `{id}/{name}`.

    `body` is a serializer for nested input, in place of the command's form.
    """
    creates = name == "create"
    status = 201 if creates else 200

    def view(self: viewsets.GenericViewSet, request: Request, **kwargs: Any) -> Response:
        return respond(request, command, None if creates else self.get_object(), output, body, status, spell)

    view.__name__ = name
    routed = view if creates else action(["post"], detail=True, url_path=name.replace("_", "-"))(view)
    return documented(command, output, body, status, spell)(routed)
