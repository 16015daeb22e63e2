{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "dialoop.metadata" (list . "job") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "dialoop.selector" (list . "job") | nindent 6 }}
  policyTypes: [Ingress]
{{- end }}
