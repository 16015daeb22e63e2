{{- if or (include "dialoop.bundles" (list . "redis")) (include "dialoop.bundles" (list . "s3")) (include "dialoop.bundles" (list . "mlflow")) }}
{{- $redis := include "dialoop.generated" (list . "trial" "redis-password") }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "dialoop.metadata" (list . "trial") | nindent 2 }}
  annotations:
    # The stores' volumes outlive the release, and the database keeps its first password.
    helm.sh/resource-policy: keep
data:
  redis-password: {{ $redis | b64enc | quote }}
  redis-url: {{ printf "redis://:%s@%s-redis:6379/0" $redis (include "dialoop.name" .) | b64enc | quote }}
  {{- range list "postgres-password" "s3-access-key" "s3-secret-key" }}
  {{ . }}: {{ include "dialoop.generated" (list $ "trial" .) | b64enc | quote }}
  {{- end }}
{{- end }}
