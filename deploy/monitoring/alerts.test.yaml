rule_files: [alerts.yaml]
tests:
  - name: a caller's mistakes raise no alarm, and the server's faults do
    interval: 1m
    input_series:
      - { series: 'rpc_server_call_duration_seconds_count{error_type="BASE_VERSION_STALE"}', values: 0+60x30 }
      - { series: 'rpc_server_call_duration_seconds_count{error_type="UNAVAILABLE"}', values: 0x10 0+30x20 }
    alert_rule_test:
      - { eval_time: 10m, alertname: AgenticHtmlCallsFailing, exp_alerts: [] }
      - eval_time: 25m
        alertname: AgenticHtmlCallsFailing
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: Over 2% of calls fail through the server's fault }
