apiVersion: v1
data:
  tls.crt: YQ==
  tls.key: Yg==
kind: Secret
metadata:
  name: tls-x-m6h7bkm2dg
type: kubernetes.io/tls
---
apiVersion: v1
kind: Service
metadata:
  name: web-x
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
  name: web-x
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
      volumes:
      - name: tls
        secret:
          secretName: tls-x-m6h7bkm2dg
