apiVersion: example.com/v1
kind: Pipeline
metadata:
  name: release
  namespace: default
spec:
  steps:
    - name: build
      timeoutSeconds: 1800
