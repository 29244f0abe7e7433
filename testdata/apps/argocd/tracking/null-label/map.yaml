apiVersion: v1
kind: ConfigMap
metadata:
  name: map
  labels: {team: null}
