apiVersion: v1
kind: Service
metadata:
  name: a-web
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
  name: a-web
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
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: a-thing
spec:
  service: a-web
  vars:
    escaped: $(HOST)
    port: 80
    unknown: $(OTHER)
    url: a-web:80
