apiVersion: v1
kind: Service
metadata:
  {{- include "dialoop.metadata" (list . "serving") | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "dialoop.selector" (list . "serving") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
