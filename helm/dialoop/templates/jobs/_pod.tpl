{{/* What Airflow starts each job from. It adds the command, the resources and any GPU. */}}
{{- define "dialoop.jobPod" -}}
apiVersion: v1
kind: Pod
metadata:
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "dialoop.selector" (list . "job") | nindent 4 }}
  annotations: {{ toJson .Values.jobs.podAnnotations }}
spec:
  restartPolicy: Never
  serviceAccountName: {{ include "dialoop.name" . }}-job
  {{- include "dialoop.pod" (list . 10001) | nindent 2 }}
  {{- include "dialoop.placement" .Values.jobs | indent 2 }}
  containers:
    - name: base
      {{- include "dialoop.image" (list . "jobs") | nindent 6 }}
      {{- include "dialoop.confined" . | nindent 6 }}
      {{- include "dialoop.project" (list . .Values.jobs) | nindent 6 }}
        {{- if include "dialoop.bundles" (list . "s3") }}
        {{- include "dialoop.s3Keys" . | nindent 8 }}
        {{- end }}
  volumes:
    - name: project
      configMap: {name: {{ include "dialoop.name" . }}-project}
    - name: tmp
      emptyDir: {}
{{- end }}
