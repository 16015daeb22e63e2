{{- define "dialoop.trial.s3" -}}
image: {{ .Values.trial.s3.image | quote }}
command:
  - weed
  - server
  - -dir=/data
  # SeaweedFS's own services have no authentication, so only its S3 gateway leaves loopback.
  - -ip=127.0.0.1
  - -ip.bind=127.0.0.1
  - -s3
  - -s3.ip.bind=0.0.0.0
  - -s3.port.iceberg=0
  - -master.telemetry=false
  - -master.volumeSizeLimitMB=256
  - -volume.max=0
  - -volume.preStopSeconds=0
env:
  {{- include "dialoop.s3Keys" . | nindent 2 }}
# Started means that the bucket is there.
startupProbe:
  exec:
    command:
      - sh
      - -c
      - printf 's3.bucket.create -name dialoop\ns3.bucket.list\n' | timeout 15 weed shell -master=127.0.0.1:9333 | grep -q 'dialoop.*size:'
  periodSeconds: 5
  timeoutSeconds: 20
  failureThreshold: 60
readinessProbe:
  httpGet: {path: /healthz, port: store}
  periodSeconds: 5
  timeoutSeconds: 5
{{- end }}

{{- if include "dialoop.bundles" (list . "s3") }}
{{ include "dialoop.trial" (list . "s3" 8333) }}
{{- end }}
