{{- if .Values.jobs.launchers }}
# What KubernetesPodOperator calls. Results come back in the termination message, so it needs no exec.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "dialoop.metadata" (list . "launcher") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
{{- end }}
