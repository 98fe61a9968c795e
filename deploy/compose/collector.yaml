# It prints the traces. Put your own backend's exporter in the place of `debug`.
receivers:
  otlp:
    protocols:
      grpc: { endpoint: "0.0.0.0:4317" }
processors:
  batch:
exporters:
  debug: { verbosity: normal }
service:
  pipelines:
    traces: { receivers: [otlp], processors: [batch], exporters: [debug] }
