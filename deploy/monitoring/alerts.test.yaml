rule_files: [alerts.yaml]
tests:
  - name: a caller's mistakes and another service's faults raise no alarm, and the server's faults do
    interval: 1m
    input_series:
      - { series: 'agentic_html_node_info{job="kubernetes-pods", instance="a"}', values: 1x30 }
      - { series: 'rpc_server_call_duration_seconds_count{job="kubernetes-pods", instance="a", error_type="BASE_VERSION_STALE"}', values: 0+60x30 }
      - { series: 'rpc_server_call_duration_seconds_count{job="kubernetes-pods", instance="a", error_type="UNAVAILABLE"}', values: 0x10 0+30x20 }
      - { series: 'rpc_server_call_duration_seconds_count{job="kubernetes-pods", instance="other", error_type="UNAVAILABLE"}', values: 0+60x30 }
      - { series: 'db_client_operation_duration_seconds_count{job="kubernetes-pods", instance="other", error_type="_OTHER"}', values: 0+60x30 }
      - { series: 'db_client_connection_pending_requests{job="kubernetes-pods", instance="other"}', values: 5x30 }
    alert_rule_test:
      - { eval_time: 10m, alertname: AgenticHtmlCallsFailing, exp_alerts: [] }
      - { eval_time: 10m, alertname: AgenticHtmlBackendFailing, exp_alerts: [] }
      - { eval_time: 10m, alertname: AgenticHtmlPoolExhausted, exp_alerts: [] }
      - eval_time: 25m
        alertname: AgenticHtmlCallsFailing
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: Over 2% of calls fail through the server's fault }

  - name: a silent node is noticed under any job's name, and neither a replaced pod nor another service is
    interval: 1m
    input_series:
      - { series: 'up{job="kubernetes-pods", instance="silent"}', values: 1x5 0x25 }
      - { series: 'agentic_html_node_info{job="kubernetes-pods", instance="silent"}', values: 1x5 stale }
      - { series: 'up{job="kubernetes-pods", instance="replaced"}', values: 1x15 stale }
      - { series: 'agentic_html_node_info{job="kubernetes-pods", instance="replaced"}', values: 1x15 stale }
      - { series: 'up{job="kubernetes-pods", instance="other"}', values: 0x30 }
    alert_rule_test:
      - eval_time: 25m
        alertname: AgenticHtmlNodeDown
        exp_alerts:
          - exp_labels: { severity: ticket, job: kubernetes-pods, instance: silent }
            exp_annotations: { summary: A node does not answer Prometheus }
      - { eval_time: 12m, alertname: AgenticHtmlNoNodes, exp_alerts: [] }
      - eval_time: 25m
        alertname: AgenticHtmlNoNodes
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: Prometheus reaches no node }
