from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.core import clock, display, errors
from apps.core.admin import RecordAdmin
from apps.core.commands import Context
from apps.core.operations.starting import import_button
from apps.core.scopes.filter import scoped
from apps.core.types.ids import is_id
from apps.core.views import refusal
from apps.fulfillment import commands
from apps.fulfillment.commands.addresses import SHIP
from apps.fulfillment.desk import papers, sheets
from apps.fulfillment.models import Fulfillment
from apps.fulfillment.queries import obstacle
from apps.places.models import Warehouse

PER_PAGE = 200
LOCKED = Fulfillment.AddressStatus.LOCKED


def _courier_sheet(request: HttpRequest, rows: list[Fulfillment]) -> HttpResponseBase:
    title = _("Courier sheet")
    return sheets.courier_sheet(rows, f"{title} {timezone.localtime(clock.now()):%Y-%m-%d %H%M}.xlsx")


OUTPUTS = {"pick_list": papers.pick_list, "slips": papers.packing_slips, "sheet": _courier_sheet}


class FilterForm(forms.Form):
    q = forms.CharField(label=_("Goods, number or receiver"), required=False, max_length=100)
    warehouse = forms.ModelChoiceField(
        Warehouse.objects.none(), label=_("Warehouse"), required=False, empty_label=_("All")
    )
    stage = forms.ChoiceField(
        label=_("Stage"),
        required=False,
        choices=[
            ("", _("All")),
            (Fulfillment.AddressStatus.CONFIRMED, _("Not started")),
            (LOCKED, _("In preparation")),
        ],
    )


class DispatchDesk(RecordAdmin):
    """Gives the fulfillments' page of an admin site its dispatch desk, at `desk/`."""

    def get_urls(self) -> list[URLPattern]:
        desk = path("desk/", self.admin_site.admin_view(self.desk_view), name="fulfillment_fulfillment_desk")
        return [desk, *super().get_urls()]

    def desk_view(self, request: HttpRequest) -> HttpResponseBase:
        if not (self.has_view_permission(request) and request.user.has_perm(SHIP)):
            raise PermissionDenied
        waiting = scoped(request.user, Fulfillment.objects.filter(status__in=Fulfillment.TO_SHIP), perm=SHIP)
        waiting = waiting.select_related("order", "warehouse").order_by("pk")
        if request.method == "POST":
            return self._output(request, waiting)
        form: Any = FilterForm(request.GET)
        form.fields["warehouse"].queryset = Warehouse.objects.filter(pk__in=waiting.values("warehouse")).order_by("pk")
        page = Paginator(self._filtered(request, waiting, form), PER_PAGE).get_page(request.GET.get("page"))
        context = {
            **self.page_context(request),
            "title": _("Dispatch desk"),
            "form": form,
            "page": page,
            "import_button": import_button(request, Fulfillment),
            "rows": [
                {
                    "row": row,
                    "url": display.admin_url(self, "record", row.pk),
                    "quantity": row.measure(row.waiting_qty),
                    "obstacle": obstacle(row),
                }
                for row in page
            ],
        }
        return TemplateResponse(request, "fulfillment/desk.html", context)

    def _filtered(self, request: HttpRequest, rows: QuerySet, form: FilterForm) -> QuerySet:
        if not form.is_valid():
            return rows.none()
        wanted = {"warehouse": form.cleaned_data["warehouse"], "address_status": form.cleaned_data["stage"]}
        rows = rows.filter(**{name: value for name, value in wanted.items() if value})
        found = self.get_search_results(request, rows, form.cleaned_data["q"])[0]
        return rows.filter(pk__in=found.values("pk"))

    def _output(self, request: HttpRequest, waiting: QuerySet) -> HttpResponseBase:
        ids = {int(pk) for pk in request.POST.getlist("ids") if is_id(pk)}
        output = OUTPUTS.get(request.POST.get("output", ""))
        if output is None or not 0 < len(ids) <= PER_PAGE:
            return refusal(request, errors.invalid(_("Select 1 to %(limit)s parcels.") % {"limit": PER_PAGE}))
        chosen = waiting.filter(pk__in=ids).prefetch_related("items__location", "packages")
        if sum(not obstacle(row) for row in chosen) < len(ids):
            message = _("Some of these can no longer be sent. Reload the dispatch desk and select again.")
            return refusal(request, errors.BusinessError("SELECTION_CHANGED", message))
        commands.lock_addresses(Context.from_request(request, "admin"), ids=sorted(ids))
        # Read again: an address may have changed until it was locked.
        return output(request, list(chosen.all()))
