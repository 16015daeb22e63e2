{{- if .Values.jobs.launchers }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "dialoop.metadata" (list . "launcher") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "dialoop.name" . }}-launcher
subjects:
  {{- range .Values.jobs.launchers }}
  - kind: ServiceAccount
    name: {{ .name | quote }}
    namespace: {{ .namespace | default $.Release.Namespace | quote }}
  {{- end }}
{{- end }}
