apiVersion: example.com/v1
kind: Pipeline
metadata:
  name: release
  namespace: default
spec:
  steps:
    - name: build
      image: registry.example.com/builder:3
    - name: test
      image: registry.example.com/tester:3
