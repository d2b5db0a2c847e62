from datetime import timedelta

from apps.cloud.supply import commands
from apps.cloud.supply.queries import newly_overdue
from apps.core.background.jobs import job

job("supply.overdue", commands.mark_supply_overdue, every=timedelta(minutes=1))(newly_overdue)
