apiVersion: v1
kind: Pod
metadata:
  {{- include "dialoop.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  {{- include "dialoop.pod" (list . 10001) | nindent 2 }}
  containers:
    - name: test
      {{- include "dialoop.image" (list . "serving") | nindent 6 }}
      {{- include "dialoop.confined" . | nindent 6 }}
      resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 128Mi}}
      env:
        - {name: ADDRESS, value: "{{ include "dialoop.name" . }}:{{ .Values.service.port }}"}
        {{- include "dialoop.fromSecret" (list "TOKEN" (include "dialoop.apiSecret" .) "DIALOOP_API_TOKEN") | nindent 8 }}
      # It sends no turn, which would enter the journal and be learned from.
      command:
        - python
        - -c
        - |
          import http.client, os

          def get(path, expected, **headers):
              connection = http.client.HTTPConnection(os.environ["ADDRESS"], timeout=30)
              connection.request("GET", path, headers=headers)
              response = connection.getresponse()
              assert response.status == expected, f"{path} answered {response.status}, not {expected}"
              return response.read().decode()

          get("/readyz", 200)
          get("/metrics", 401)
          metrics = get("/metrics", 200, Authorization="Bearer " + os.environ["TOKEN"]).splitlines()
          print(*(line for line in metrics if line.startswith("dialoop_serving_info")), sep="\n")
          alerts = [line for line in metrics if line.startswith("dialoop_alert") and float(line.split()[-1])]
          assert not alerts, alerts
