apiVersion: v1
kind: Service
metadata:
  name: b
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: c
---
apiVersion: v1
kind: Namespace
metadata:
  name: a
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: z
