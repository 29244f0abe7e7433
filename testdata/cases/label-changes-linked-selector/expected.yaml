apiVersion: v1
kind: Service
metadata:
  labels:
    app: changed
  name: web
spec:
  ports:
  - name: http
    port: 80
  selector:
    app: changed
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: changed
    tier: web
  name: web
spec:
  selector:
    matchLabels:
      app: changed
  template:
    metadata:
      labels:
        app: changed
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: settings
        image: nginx:1
        name: main
      - image: busybox:1
        name: side
      serviceAccountName: web
