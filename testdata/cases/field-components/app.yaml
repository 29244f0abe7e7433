apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: web}
spec:
  template:
    spec:
      serviceAccountName: web
      containers:
      - name: main
        image: nginx:1
        envFrom: [{configMapRef: {name: settings}}]
      - name: side
        image: busybox:1
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports: [{name: http, port: 80}]
