apiVersion: v1
data:
  mode: batch
kind: ConfigMap
metadata:
  name: settings-k9868t9kh4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  namespace: finance
spec:
  template:
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: settings
        image: ledger:1
        name: main
