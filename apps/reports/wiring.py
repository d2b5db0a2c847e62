from apps.cloud.activities.overview import BATCH_PANELS
from apps.reports.forecast.panel import result_and_forecast

BATCH_PANELS.add("result", result_and_forecast)
