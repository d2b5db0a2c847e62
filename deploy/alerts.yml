# Prometheus alert rules, for a scrape job named fengcang. Every web server reports the same figures, hence max().
groups:
  - name: fengcang
    rules:
      - alert: FengcangDown
        expr: up{job="fengcang"} == 0 or absent(up{job="fengcang"})
        for: 2m
        labels: {severity: critical}
        annotations: {summary: The web server or its database does not answer.}
      - alert: FengcangBooksDisagree
        expr: max(fengcang_verify_failed) == 1
        labels: {severity: critical}
        annotations: {summary: The last check of the books failed. See System health.}
      - alert: FengcangPostingsFailed
        expr: max(fengcang_postings_failed) > 0
        for: 15m
        labels: {severity: critical}
        annotations: {summary: "{{ $value }} postings have not reached their accounts."}
      - alert: FengcangOutboxLate
        expr: max(fengcang_outbox_lag_seconds) > 300
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Events wait for {{ $value | humanizeDuration }}. Look at the workers, beat and Redis."}
      - alert: FengcangBeatSilent
        expr: max(fengcang_beat_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "No job is being woken, so no deadline is met."}
      - alert: FengcangWorkFails
        expr: max(fengcang_events_failed + fengcang_jobs_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: Events or jobs keep failing. See System health.}
      - alert: FengcangBooksUnchecked
        expr: time() - max(fengcang_verify_timestamp_seconds) > 26 * 3600
        for: 1h
        labels: {severity: warning}
        annotations: {summary: The books have not been checked for more than a day.}
      - alert: FengcangLeftInMaintenance
        expr: max(fengcang_maintenance) == 1
        for: 1h
        labels: {severity: warning}
        annotations: {summary: The site has been read-only for an hour.}
      - alert: FengcangDatabaseUnwritable
        expr: max(fengcang_database_unwritable) == 1
        labels: {severity: critical}
        annotations: {summary: The database's disk is full or it takes no writes.}
      - alert: FengcangSecretKeyMissing
        expr: max(fengcang_secret_key_missing) == 1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: SECRET_KEY has changed. Put the earlier key in SECRET_KEY_FALLBACKS.}
