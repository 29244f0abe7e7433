apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
spec:
  template:
    spec:
      containers:
      - name: main
        workingDir: /srv
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: proxy
spec:
  parts:
  - color: red
    name: a
    size: 1
