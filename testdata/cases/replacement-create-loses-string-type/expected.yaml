apiVersion: v1
data:
  workers: "16"
kind: ConfigMap
metadata:
  name: tuning
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
spec:
  template:
    spec:
      containers:
      - env:
        - name: WORKERS
          value: 16
        image: registry.example/ledger:1.4.0
        name: main
