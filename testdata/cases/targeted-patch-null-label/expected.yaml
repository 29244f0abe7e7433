apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    legacy: "null"
    team: finance
  name: flags
