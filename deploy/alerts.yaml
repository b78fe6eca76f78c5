# Prometheus rules. Scrape every instance as the job "doorbuster", with the admin token as the bearer token.
groups:
  - name: doorbuster
    rules:
      - alert: DoorbusterDown
        expr: up{job="doorbuster"} == 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is not answering. Start it again."

      - alert: DoorbusterUnavailable
        expr: sum(rate(doorbuster_purchase_answers_total{answer=~"unavailable|internal_error"}[1m])) > 1
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "Buyers are getting 503. /readyz says whether Redis or the database is the cause."

      - alert: DoorbusterQueueStuck
        expr: max by (sale) (min_over_time(doorbuster_queued_claims[1m])) > 0 unless on () sum(rate(doorbuster_commit_seconds_count[1m])) > 0
        for: 0s
        labels:
          severity: critical
        annotations:
          summary: "Claims of {{ $labels.sale }} are not being recorded. Check the workers and the database."

      - alert: DoorbusterSlowCommits
        expr: histogram_quantile(0.9, sum by (le) (rate(doorbuster_commit_seconds_bucket[1m]))) > 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Commits take over a second, so buyers get 202. Check the disk and locks of the database."

      - alert: DoorbusterFaults
        expr: sum by (instance) (rate(doorbuster_faults_total[5m])) > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} keeps failing at something. Its log has the cause."

      - alert: DoorbusterGateResets
        expr: sum(increase(doorbuster_gate_resets_total[10m])) > 0
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: "The gate did not match the journal and was rebuilt. Unless the database was restored, run an audit."

      - alert: DoorbusterRefundStuck
        expr: max by (provider) (doorbuster_refunds{kind="stuck"}) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "A refund through {{ $labels.provider }} is stuck. The console lists it with the cause."

      - alert: DoorbusterGaugeStale
        expr: sum by (instance, gauge) (increase(doorbuster_gauge_failures_total[2m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.gauge }} cannot be read and keeps its last values, so its alerts may be wrong."

      - alert: DoorbusterNoticesRefused
        expr: sum by (provider) (increase(doorbuster_payment_notices_total{result=~"refused|failed"}[10m])) > 10
        for: 0s
        labels:
          severity: warning
        annotations:
          summary: "Notices from {{ $labels.provider }} are not being taken. Check its keys and the clock."

      - alert: DoorbusterDeliveryBehind
        expr: max by (destination) (doorbuster_delivery_lag_events{status=~"failing|disabled"}) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Events are not reaching {{ $labels.destination }}. The console shows the last error."
