# For the file that this writes every five minutes, in the folder of node_exporter's textfile collector:
#   hopscope check --format prometheus -o /var/lib/node_exporter/hopscope.prom
groups:
  - name: hopscope
    rules:
      - alert: HopscopeFault
        expr: hopscope_finding{severity="error"} > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.host }}: {{ $labels.rule }}{{ with $labels.slot }} in slot {{ . }}{{ end }}"
      - alert: HopscopeCannotRun
        expr: hopscope_ran == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }}: the check cannot run, so the node's state is unknown"
      # A run that hangs or is killed leaves the last file in place.
      - alert: HopscopeStale
        expr: time() - hopscope_snapshot_timestamp_seconds > 1800
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.host }}: no snapshot for 30 minutes"
      - alert: HopscopeFabricLinkLost
        expr: hopscope_fabric_links_up < max_over_time(hopscope_fabric_links_up[1d])
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.host }}: {{ $labels.device }} has fewer fabric links than within the last day"
      - alert: HopscopeLinkErrors
        expr: >-
          increase(hopscope_rdma_port_errors_total{kind="damaged"}[1h]) > 120
          or increase(hopscope_nvlink_errors_total{kind="damaged"}[1h]) > 120
          or increase(hopscope_rdma_port_errors_total{kind="breaks"}[1h]) > 0
          or increase(hopscope_nvlink_errors_total{kind="breaks"}[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.host }}: errors are rising on a link of {{ $labels.device }}"
