from django.core.files.storage import default_storage

from apps.attachments.evidence.models import Evidence
from apps.core.invariants import Problems, compare, invariant, walk


@invariant
def evidence_has_its_file_and_record() -> Problems:
    for evidence in walk(Evidence.objects.filter(status=Evidence.Status.BOUND)):
        if default_storage.exists(evidence.storage_path):
            yield from compare(evidence, file_size=default_storage.size(evidence.storage_path))
        else:
            yield evidence, f"{evidence.storage_path} is missing from the uploads folder"
        if evidence.record is None:
            yield evidence, f"is bound to {evidence.business_type} #{evidence.business_id}, which does not exist"
