apiVersion: example.com/v1
kind: Thing
metadata:
  name: x
  namespace: 1000
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: 8
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: 123
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: "456"
