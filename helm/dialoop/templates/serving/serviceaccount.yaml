apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "dialoop.metadata" (list . "serving") | nindent 2 }}
  annotations: {{ toJson .Values.serving.serviceAccountAnnotations }}
automountServiceAccountToken: false
