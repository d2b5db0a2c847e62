"""The screen that moves several pallets, each with its own target and its own result."""

import uuid
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from apps.core.admin.dialogs import RequestForm
from apps.core.commands import Context
from apps.core.commands.forms import ReasonForm
from apps.core.display import admin_url
from apps.overseas.inventory import gateway, queries
from apps.overseas.inventory.commands import move_pallet
from apps.overseas.inventory.forms import MoveForm
from apps.overseas.inventory.moving.batches import MAX_PALLETS, move_each
from apps.overseas.resources.codes import ScanField
from apps.overseas.resources.models.locations import A0_CODE


class BatchForm(ReasonForm):
    override = MoveForm.base_fields["override"]


class RowForm(forms.Form):
    """One input for what the operator saw, because a request may have only so many."""

    target = ScanField(required=False)
    seen = forms.RegexField(r"^\d{1,18}(:\d{1,18}){2}\Z", widget=forms.HiddenInput)
    chosen = forms.BooleanField(required=False)

    def wish(self) -> dict[str, Any]:
        names = ("pallet_version", "source_location_id", "source_location_version")
        seen = map(int, self.cleaned_data["seen"].split(":"))
        return {"location_code": self.cleaned_data["target"], **dict(zip(names, seen, strict=True))}


def _fresh_rows(warehouse_id: int, states: list[queries.PalletState]) -> list[dict[str, Any]]:
    """Those that wait to be put away get distinct suggestions. This only reads, so it does not create A0."""
    slots = iter(gateway.free_slots(warehouse_id, len(states)))
    rows = []
    for state in states:
        form, place = None, state.location
        if place and state.can_move:
            initial: dict[str, Any] = {"seen": f"{state.pallet_version}:{place.id}:{place.version}"}
            if state.putaway_status == queries.Putaway.PENDING:
                initial.update(chosen=True, target=getattr(next(slots, None), "location_code", A0_CODE))
            form = RowForm(prefix=str(state.pallet.pk), initial=initial)
        rows.append({"state": state, "form": form})
    return rows


def batch_move_page(model_admin: Any, request: HttpRequest, owner: Any, pallets: QuerySet) -> HttpResponse:
    if not move_pallet.permits(request.user):
        raise PermissionDenied
    posted = request.POST if request.method == "POST" else None
    form, hidden = BatchForm(posted, actor=request.user), RequestForm(posted, initial={"request_key": uuid.uuid4().hex})
    # Those in the receiving area come first.
    shown = queries.surveyed(pallets).order_by("-location_type", "pk")[:MAX_PALLETS]
    sent = {
        pk: RowForm(posted, prefix=str(pk))
        for pk in pallets.values_list("pk", flat=True)
        if f"{pk}-seen" in request.POST
    }
    chosen = {pk: row for pk, row in sent.items() if f"{pk}-chosen" in request.POST}
    results = {}
    if posted and form.is_valid() and not chosen:
        form.add_error(None, _("Tick the pallets to move."))
    if all([form.is_valid(), hidden.is_valid(), *(row.is_valid() for row in chosen.values())]):
        ctx = Context.from_request(request, "admin", request_id=hidden.cleaned_data["request_key"])
        wishes = [{"pallet_id": pk, **row.wish(), **form.inputs()} for pk, row in chosen.items()]
        results = {result.pallet_id: result for result in move_each(ctx, wishes)}
        hidden, sent = RequestForm(initial={"request_key": uuid.uuid4().hex}), {}
        shown = queries.surveyed(pallets.filter(pk__in=[*results, *(row.pk for row in shown.all())])).order_by("pk")
    rows = _fresh_rows(owner.warehouse_id, queries.states(shown))
    for row in rows:
        pk = row["state"].pallet.pk
        row.update(result=results.get(pk), form=sent.get(pk, row["form"]))
    page = {"command": move_pallet, "form": form, "hidden": hidden, "rows": rows, "title": _("Move several pallets")}
    context = {**model_admin.page_context(request, owner), **page, "back": admin_url(model_admin, "record", owner.pk)}
    return render(request, "overseas/batch_move.html", context)
