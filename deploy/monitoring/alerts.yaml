# docs/operations.md says what to do about each.
groups:
  - name: agentic-html
    rules:
      - alert: AgenticHtmlNodeDown
        expr: up{job="agentic-html"} == 0
        for: 2m
        labels: { severity: ticket }
        annotations: { summary: "A node does not answer Prometheus" }
      - alert: AgenticHtmlCallsFailing
        expr: sum(rate(rpc_server_call_duration_seconds_count{error_type=~"UNAVAILABLE|INTERNAL_ERROR|STORAGE_FULL"}[5m])) / sum(rate(rpc_server_call_duration_seconds_count[5m])) > 0.02
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Over 2% of calls fail through the server's fault" }
      - alert: AgenticHtmlBackendFailing
        expr: sum by (db_system_name) (rate(db_client_operation_duration_seconds_count{error_type!=""}[2m])) > 0.1
        for: 2m
        labels: { severity: page }
        annotations: { summary: "Calls to {{ $labels.db_system_name }} are failing" }
      - alert: AgenticHtmlPoolExhausted
        expr: db_client_connection_pending_requests > 0
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: "Calls keep waiting for a connection" }
      - alert: AgenticHtmlMailboxesSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(agentic_html_mailbox_wait_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "Calls queue for over a second at their session" }
      - alert: AgenticHtmlActorsFailing
        expr: increase(agentic_html_actor_restarts_total[10m]) > 0
        for: 0m
        labels: { severity: ticket }
        annotations: { summary: "A session actor has panicked" }
      - alert: AgenticHtmlOwnersChanging
        expr: sum(increase(agentic_html_store_fenced_writes_total[10m])) + sum(increase(agentic_html_lease_changes_total{change="lost"}[10m])) > 10
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "Nodes keep taking sessions from each other" }
      - alert: AgenticHtmlBrowsersBusy
        expr: agentic_html_browser_queue > 2 * agentic_html_browser_max
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "Renders keep waiting for a browser" }
