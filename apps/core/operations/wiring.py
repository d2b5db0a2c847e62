from apps.core.operations.bulk_commands import run_bulk_command
from apps.core.operations.exports import export
from apps.core.operations.imports import run_import
from apps.core.operations.models import Operation
from apps.core.operations.recalculation import run_preview, run_recalculation
from apps.core.operations.running import OPERATION_RUNNERS
from apps.core.operations.verification import run_verification

OPERATION_RUNNERS.add(Operation.Type.BULK_COMMAND, run_bulk_command)
OPERATION_RUNNERS.add(Operation.Type.EXPORT, export)
OPERATION_RUNNERS.add(Operation.Type.IMPORT_PREVIEW, run_import)
OPERATION_RUNNERS.add(Operation.Type.IMPORT, run_import)
OPERATION_RUNNERS.add(Operation.Type.RECALCULATE_PREVIEW, run_preview)
OPERATION_RUNNERS.add(Operation.Type.RECALCULATE, run_recalculation)
OPERATION_RUNNERS.add(Operation.Type.VERIFY, run_verification)
