from apps.core.freezes import Freeze


def frozen_ids(flag, model):
    live = Freeze.objects.filter(flag=flag, target_type=model._meta.label_lower, lifted_at=None)
    return set(live.values_list("target_id", flat=True))


def frozen(flag, *rows):
    return any(row.pk in frozen_ids(flag, type(row)) for row in rows if row)
