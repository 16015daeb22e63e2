{{- if .Values.serviceMonitor.enabled }}
{{- $metadata := include "dialoop.metadata" (list . "serving") | fromYaml }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- mergeOverwrite $metadata (dict "labels" .Values.serviceMonitor.labels) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "dialoop.selector" (list . "serving") | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ include "dialoop.apiSecret" . | quote }}, key: DIALOOP_API_TOKEN}
{{- end }}
