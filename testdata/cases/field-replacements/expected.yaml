apiVersion: v1
kind: Service
metadata:
  annotations:
    example.com/note: literal
  name: web
spec:
  ports:
  - name: http
    port: 80
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    tier: web
  name: web
spec:
  template:
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: settings
        image: nginx:80
        name: main
      - image: busybox:80
        name: side
      serviceAccountName: web
