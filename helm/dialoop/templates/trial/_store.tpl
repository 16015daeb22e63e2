{{/*
A trial store: one pod with a volume at /data, its Service, and a policy that admits only this release's pods.
Takes (list $ STORE PORT). The template "dialoop.trial.STORE" gives the container's image, command and probe.
*/}}
{{- define "dialoop.trial" -}}
{{- $ := first . -}}
{{- $store := index . 1 -}}
{{- $self := list $ $store -}}
{{- $values := get $.Values.trial $store -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "dialoop.metadata" $self | nindent 2 }}
spec:
  serviceName: {{ include "dialoop.name" $ }}-{{ $store }}
  selector:
    matchLabels:
      {{- include "dialoop.selector" $self | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "dialoop.selector" $self | nindent 8 }}
    spec:
      {{- /* nobody: initdb wants a user with a name, and every image has this one. */}}
      {{- include "dialoop.pod" (list $ 65534) | nindent 6 }}
      containers:
        - name: {{ $store }}
          {{- include (printf "dialoop.trial.%s" $store) $ | nindent 10 }}
          {{- include "dialoop.confined" $ | nindent 10 }}
          workingDir: /data
          ports:
            - {name: store, containerPort: {{ last . }}}
          resources: {{ toJson $values.resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $.Values.trial.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests: {storage: {{ $values.storage }}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "dialoop.metadata" $self | nindent 2 }}
spec:
  selector:
    {{- include "dialoop.selector" $self | nindent 4 }}
  ports:
    - {name: store, port: {{ last . }}, targetPort: store}
{{- if $.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "dialoop.metadata" $self | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "dialoop.selector" $self | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: store}]
      from:
        - podSelector:
            matchLabels:
              {{- include "dialoop.release" $ | nindent 14 }}
{{- end }}
{{- end }}
