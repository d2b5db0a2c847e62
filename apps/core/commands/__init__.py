from apps.core.commands.context import Context, require_second_person
from apps.core.commands.runner import BUYER, COMMANDS, SIGNED_IN, SYSTEM, Command, Options, command
from apps.core.commands.transactions import transact

__all__ = [
    "BUYER",
    "COMMANDS",
    "SIGNED_IN",
    "SYSTEM",
    "Command",
    "Context",
    "Options",
    "command",
    "require_second_person",
    "transact",
]
