apiVersion: 1
providers:
  - { name: agentic-html, type: file, options: { path: /etc/dashboards } }
