{{- if not .Values.api.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "dialoop.metadata" (list . "api") | nindent 2 }}
  annotations:
    # The journal outlives the release, and its request hashes need the same key.
    helm.sh/resource-policy: keep
data:
  {{- range list "DIALOOP_API_TOKEN" "DIALOOP_JOURNAL_KEY" }}
  {{ . }}: {{ include "dialoop.generated" (list $ "api" .) | b64enc | quote }}
  {{- end }}
{{- end }}
