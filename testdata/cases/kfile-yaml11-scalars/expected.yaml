apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    date: "2024-01-02"
    none: ""
    time: "1:30"
  name: c
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    date: "2024-01-02"
    none: ""
    time: "1:30"
  name: d
spec:
  replicas: 8
  template:
    metadata:
      annotations:
        date: "2024-01-02"
        none: ""
        time: "1:30"
    spec:
      containers:
      - args:
        - $(NAME)
        image: app
        name: c
