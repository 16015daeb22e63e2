{{- if .Values.console.enabled }}
{{- $spec := (include "dialoop.jobPod" . | fromYaml).spec }}
{{- $_ := set $spec "restartPolicy" "Always" }}
{{- $_ = set (first $spec.containers) "command" (list "bash" "-c" "trap exit TERM; sleep infinity & wait") }}
{{- $_ = set (first $spec.containers) "resources" .Values.console.resources }}
# An idle job pod, in which a person runs dialoop's commands with kubectl exec.
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "dialoop.metadata" (list . "console") | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "dialoop.selector" (list . "console") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "dialoop.selector" (list . "console") | nindent 8 }}
      annotations: {{ toJson .Values.jobs.podAnnotations }}
    spec:
      {{- toYaml $spec | nindent 6 }}
{{- end }}
