apiVersion: v1
kind: ConfigMap
metadata:
  name: map
  annotations: {team: null}
