from apps.core.api.views import routes
from apps.farm.production.field_api.views import BatchViewSet, RecordViewSet, TaskViewSet, WorkTypeViewSet

urlpatterns = routes(
    {"tasks": TaskViewSet, "production-batches": BatchViewSet, "records": RecordViewSet, "work-types": WorkTypeViewSet}
)
