from apps.attachments.operation_files import AttachmentStore
from apps.core.operations.files import FILE_STORES

FILE_STORES.add("attachments", AttachmentStore())
