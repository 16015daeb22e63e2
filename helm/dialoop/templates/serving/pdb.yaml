{{- if .Values.serving.disruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "dialoop.metadata" (list . "serving") | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.serving.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "dialoop.selector" (list . "serving") | nindent 6 }}
{{- end }}
