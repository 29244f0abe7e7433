apiVersion: v1
kind: ServiceAccount
metadata:
  name: build-robot
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: build-settings
data:
  parallelism: "4"
  legacy-cache: "true"
