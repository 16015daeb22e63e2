# Bound to no role: a job needs its stores, and nothing of Kubernetes.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "dialoop.metadata" (list . "job") | nindent 2 }}
  annotations: {{ toJson .Values.jobs.serviceAccountAnnotations }}
automountServiceAccountToken: false
