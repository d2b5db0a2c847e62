"""The steps that stories of farm work are made of."""

from decimal import Decimal
from functools import cache
from typing import Any

from apps.accounts.models import User
from apps.accounts.service.commands import grant_duty
from apps.attachments.evidence.commands import upload_evidence
from apps.attachments.uploads import Upload
from apps.core.commands import Command
from apps.core.operations.commands import start_bulk_command
from apps.core.scopes.domains import Domain
from apps.demo.rights_farm import farm_of
from apps.demo.stage import Stage
from apps.farm.production import commands
from apps.farm.production.forms.records import MaterialsInput
from apps.farm.production.models import ProductionBatch, ProductionEvent, Task
from apps.farm.production.terms import WORK_TYPES, FarmDuty


@cache
def season_of(stage: Stage) -> "Season":
    """One for all the stories of a stage."""
    return Season(stage)


class Season:
    # From day -110 on. `greens` follows on day -45.
    tomatoes: ProductionBatch
    rice: ProductionBatch
    hens: ProductionBatch
    sheep: ProductionBatch
    greens: ProductionBatch

    def __init__(self, stage: Stage) -> None:
        self.stage, self.farm = stage, farm_of(stage)
        self.operator = self.farm.operator
        stage.staff("farm", "场长", "operator", domains=[Domain.AGRICULTURE], root=self.farm.farm)
        self.colleague = stage.staff("field2", "现场人员二", kind=User.Kind.SERVICE)
        for worker in (stage.field, self.colleague):
            for duty_code in FarmDuty.values:
                grant_duty(stage.by(stage.admin), worker, duty_code=duty_code, root=self.farm.farm)

    def plan(self, name: str, days: tuple[int, int], expected: int, **what: Any) -> ProductionBatch:
        """`what` is a plot and a crop, a breeding batch, or an enclosure and a breed."""
        command: Any = commands.plan_planting if "plot" in what else commands.plan_rearing
        return command(self.operator(), **self.terms(name, days, expected), **what)

    def terms(self, name: str, days: tuple[int, int], expected: int) -> dict[str, Any]:
        period = {"plan_start_at": self.stage.day(days[0], 0), "plan_end_at": self.stage.day(days[1], 0)}
        return {"name": name, "expected_output_qty": Decimal(expected), "manager": self.stage.operator, **period}

    def start(self, name: str, days: tuple[int, int], expected: int, **what: Any) -> ProductionBatch:
        batch = self.plan(name, days, expected, **what)
        started: Any = commands.start_batch(self.operator(), batch)
        return started

    def reach(self, batch: ProductionBatch, stage_code: str) -> None:
        commands.set_stage(self.operator(), batch, stage=batch.stages[stage_code])

    def task(self, batch: ProductionBatch, work: str, title: str, due_day: int, **terms: Any) -> Task:
        """For the `field` account, unless `assignee` says otherwise."""
        usual = {"assignee": self.stage.field, "task_type": WORK_TYPES[work], "due_on": self.stage.day(due_day).date()}
        return commands.issue_task(self.operator(), batch, title=title, **{**usual, **terms})

    def upload(self, about: ProductionBatch | Task, photo: Upload) -> int:
        """As the `field` account's phone does ahead of a record."""
        kind = "task" if isinstance(about, Task) else "production_batch"
        ctx = self.stage.by(self.stage.field)
        return upload_evidence(ctx, file=photo, scope_object_type=kind, scope_object_id=about.pk).pk

    def record(
        self, about: ProductionBatch | Task, work: str, content: str, *photos: Upload, used: str = "", **more: Any
    ) -> ProductionEvent:
        inputs = {
            "event_type": WORK_TYPES[work],
            "content": content,
            "materials": MaterialsInput(required=False).clean(used),
            "evidence": [self.upload(about, photo) for photo in photos],
            **more,
        }
        ctx = self.stage.by(self.stage.field)
        if isinstance(about, Task):
            return commands.record_task(ctx, about, completes_task=True, **inputs)
        return commands.write_record(ctx, about, **inputs)

    def publish(self, *args: Any, **options: Any) -> ProductionEvent:
        """`record`, and have it approved and published."""
        event = self.record(*args, **options)
        commands.approve_and_publish_record(self.stage.by(self.stage.reviewer), event)
        return event

    def review_together(self, command: Command[..., Any], *events: ProductionEvent) -> None:
        versions = dict(
            ProductionEvent.objects.filter(pk__in=[each.pk for each in events]).values_list("pk", "version")
        )
        start_bulk_command(self.stage.by(self.stage.reviewer), code=command.code, versions=versions, remarks={})
