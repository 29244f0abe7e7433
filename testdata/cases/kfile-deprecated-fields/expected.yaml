apiVersion: v1
data:
  A: "1"
kind: ConfigMap
metadata:
  labels:
    a: b
  name: e-89g4tffbfk
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    a: b
  name: d
spec:
  paused: true
  replicas: 2
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - args:
        - d
        image: app:v2
        name: c
