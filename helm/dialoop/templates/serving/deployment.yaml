{{- $serving := .Values.serving }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "dialoop.metadata" (list . "serving") | nindent 2 }}
spec:
  {{- if not $serving.autoscaling.enabled }}
  replicas: {{ $serving.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels:
      {{- include "dialoop.selector" (list . "serving") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "dialoop.selector" (list . "serving") | nindent 8 }}
      # A server reads its settings once, so new ones need new pods.
      annotations: {{ merge (dict "checksum/project" (toJson .Values.project | sha256sum)) $serving.podAnnotations | toJson }}
    spec:
      serviceAccountName: {{ include "dialoop.name" . }}
      terminationGracePeriodSeconds: {{ add $serving.drainSeconds 30 }}
      {{- include "dialoop.pod" (list . 10001) | nindent 6 }}
      {{- include "dialoop.placement" $serving | indent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "dialoop.selector" (list . "serving") | nindent 14 }}
      containers:
        - name: server
          {{- include "dialoop.image" (list . "serving") | nindent 10 }}
          command: [dialoop, serve, /project, --host, 0.0.0.0, --port, "8000"]
          ports:
            - {name: http, containerPort: 8000}
          resources: {{ toJson $serving.resources }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: {{ div $serving.startupSeconds 2 }}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          {{- include "dialoop.confined" . | nindent 10 }}
          {{- include "dialoop.project" (list . $serving) | nindent 10 }}
            {{- range list "DIALOOP_API_TOKEN" "DIALOOP_JOURNAL_KEY" }}
            {{- include "dialoop.fromSecret" (list . (include "dialoop.apiSecret" $) .) | nindent 12 }}
            {{- end }}
            - {name: DIALOOP__SERVING__DRAIN_SECONDS, value: {{ $serving.drainSeconds | quote }}}
            # The release is installed before its first model is trained.
            - {name: DIALOOP__SERVING__START_EMPTY, value: "true"}
      volumes:
        - name: project
          configMap: {name: {{ include "dialoop.name" . }}-project}
        - name: tmp
          emptyDir: {sizeLimit: {{ $serving.scratch }}}
