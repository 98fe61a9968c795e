# docs/operations.md says what to do about each.
# A node is known by agentic_html_node_info, whatever its job is called. That also leaves out other
# services, whose rpc_* and db_* metrics have the same standard names.
groups:
  - name: agentic-html
    rules:
      - alert: AgenticHtmlNodeDown
        expr: up == 0 and on (job, instance) last_over_time(agentic_html_node_info[6h])
        for: 2m
        labels: { severity: ticket }
        annotations: { summary: "A node does not answer Prometheus" }
      - alert: AgenticHtmlNoNodes
        expr: absent(agentic_html_node_info)
        for: 2m
        labels: { severity: page }
        annotations: { summary: "Prometheus reaches no node" }
      - alert: AgenticHtmlCallsFailing
        expr: sum(rate(rpc_server_call_duration_seconds_count{error_type=~"UNAVAILABLE|INTERNAL_ERROR|STORAGE_FULL"}[5m]) and on (job, instance) agentic_html_node_info) / sum(rate(rpc_server_call_duration_seconds_count[5m]) and on (job, instance) agentic_html_node_info) > 0.02
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Over 2% of calls fail through the server's fault" }
      - alert: AgenticHtmlBackendFailing
        expr: sum by (db_system_name) (rate(db_client_operation_duration_seconds_count{error_type!=""}[2m]) and on (job, instance) agentic_html_node_info) > 0.1
        for: 2m
        labels: { severity: page }
        annotations: { summary: "Calls to {{ $labels.db_system_name }} are failing" }
      - alert: AgenticHtmlPoolExhausted
        expr: db_client_connection_pending_requests > 0 and on (job, instance) agentic_html_node_info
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
      - alert: AgenticHtmlMailFailing
        expr: sum(increase(agentic_html_notification_attempts_total{channel="mail",outcome!="sent"}[30m])) > 0 unless sum(increase(agentic_html_notification_attempts_total{channel="mail",outcome="sent"}[30m])) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "No e-mail gets through" }
