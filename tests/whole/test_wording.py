"""Every list, record page and dialog speaks its reader's language. What people typed may be in any."""

import re
from html.parser import HTMLParser

import pytest
from django import forms
from django.contrib import admin

from apps.accounts.models import User
from apps.core.admin.buttons import staff_commands
from apps.notifications.models import Message
from tests.helpers import record_url, signed_in, statements

LABEL_TAGS = {"th", "dt", "label", "legend", "button"}
LABEL_CLASSES = {"fc-button", "fc-badge", "fc-hint"}
VOID_TAGS = {"input", "img", "br", "hr", "meta", "link", "source", "col"}
# Capitals alone, as in SKU, are names. So are file types and units.
ENGLISH = re.compile(r"(?<![A-Za-z0-9{_./-])(?!xlsx|csv)[A-Za-z][a-z]{2,}(?![A-Za-z0-9}_])")
CHINESE = re.compile(r"[\u4e00-\u9fff]")
NAMES = re.compile(r"Excel|English|简体中文|联行号")
RAW_CODE = re.compile(r"[a-z]+([_.][a-z]+)+|[A-Z]+(_[A-Z]+)+|None|True|False")
# Their codes are what an administrator looks for.
LISTS_OF_CODES = {"core.OutboxEvent", "core.ConsumeLog", "core.Term", "notifications.Template"}
SMALL_TABLES = {"accounts.Role", "auth.Permission", "adoption.AdoptionCategory"}


class Texts(HTMLParser):
    """A page's labels, and the cells of its list."""

    def __init__(self, html):
        super().__init__()
        self.open, self.labels, self.cells = [], set(), set()
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        classes = set((dict(attrs).get("class") or "").split())
        if tag in ("script", "style", "select", "textarea") or "material-symbols-outlined" in classes:
            kind = "skipped"
        elif tag == "td" or ("scope", "row") in attrs:
            kind = "cell"
        else:
            kind = "label" if tag in LABEL_TAGS or classes & LABEL_CLASSES else ""
        if tag not in VOID_TAGS:
            self.open.append((tag, kind))

    def handle_endtag(self, tag):
        while any(tag == opened for opened, _kind in self.open) and self.open.pop()[0] != tag:
            pass

    def handle_data(self, data):
        kind = next((kind for _tag, kind in reversed(self.open) if kind), "")
        if kind in ("label", "cell"):
            (self.labels if kind == "label" else self.cells).add(data.strip())


def whole_tables(form):
    """The fields that render every row of a table which grows."""
    for name, field in form.fields.items():
        widget = getattr(field.widget, "widget", field.widget)
        lists_all = getattr(type(widget), "optgroups", None) is forms.Select.optgroups
        if isinstance(field, forms.ModelChoiceField) and lists_all:
            rows = field.queryset
            if not rows.query.where and rows.model._meta.label not in SMALL_TABLES:
                yield name


def urls_of(page, request):
    root = f"/admin/{page.opts.app_label}/{page.opts.model_name}/"
    rows = list(page.get_queryset(request).order_by("-pk")[:30])
    yield from (root, *map(record_url, rows[:1]))
    if page.has_add_permission(request):
        yield f"{root}add/"
    for command in staff_commands(page, request.user, on_row=False):
        yield f"{root}do/{command.code}/"
    for command in staff_commands(page, request.user, on_row=True):
        if row := next(filter(command.applies_to, rows), None):
            yield f"{record_url(row)}do/{command.code}/"


def faults(page, reply, foreign):
    texts = Texts(reply.text)
    labels = texts.labels
    if foreign is CHINESE and "command" in reply.context:  # Inputs that a dialog adds are named after goods and places.
        labels = {str(field.label) for field in reply.context["command"].form.base_fields.values()}
    yield from (f"label {label!r}" for label in labels if foreign.search(NAMES.sub("", label)))
    if "command" in reply.context and "---------" in reply.text:
        yield f"dashes in {reply.context['command'].code}"
    if "cl" in reply.context and page.opts.label not in LISTS_OF_CODES:
        cells = texts.cells - set(User.objects.values_list("username", flat=True))
        yield from (f"code {cell!r}" for cell in cells if RAW_CODE.fullmatch(cell))
    form = reply.context["adminform"].form if "adminform" in reply.context else reply.context.get("form")
    if isinstance(form, forms.BaseForm):
        yield from (f"whole table in {name!r}" for name in whole_tables(form))


@pytest.mark.parametrize("language", ["zh-hans", pytest.param("en", marks=pytest.mark.soak)])
def test_no_page_has_a_foreign_label_a_raw_code_or_a_whole_table_and_none_writes(language):
    foreign = CHINESE if language == "en" else ENGLISH
    User.objects.filter(username="admin").update(name="", username="ADMIN")  # It labels a menu.
    client, found, opened = signed_in(User.objects.get(username="ADMIN"), language), {}, 0
    request = client.get("/admin/accounts/user/").wsgi_request
    for page in admin.site._registry.values():
        for url in urls_of(page, request):
            with statements() as seen:
                reply = client.get(url, follow=True)
            assert reply.status_code == 200, url
            assert not re.search(r"object \(\d+\)", reply.text), url
            # Opening a message marks it as read.
            assert [sql for sql in seen if not sql.startswith("SELECT")] == [] or page.model is Message, url
            opened += 1
            for fault in faults(page, reply, foreign):
                found.setdefault(fault, url)
    assert opened > 2 * len(admin.site._registry)
    assert not found, "\n".join(f"{url}: {fault}" for fault, url in found.items())
