apiVersion: v1
kind: ConfigMap
metadata:
  name: other-6ct58987ht
---
apiVersion: v1
kind: Service
metadata:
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
        image: nginx:1
        name: main
      - image: busybox:1
        name: side
      serviceAccountName: web
