a: 1
apiVersion: v1
b: 2
kind: ServiceAccount
metadata:
  annotations:
    iam.gke.io/gcp-service-account: google@project.iam.gserviceaccount.com
    "n": "1.5"
  name: p-web-s
  namespace: shop
---
apiVersion: v1
data:
  a: b
kind: ConfigMap
metadata:
  annotations:
    "n": "1.5"
  name: p-settings-s-4h2mbtbbt6-4h2mbtbbt6
  namespace: shop
---
apiVersion: v1
data:
  a: Yg==
kind: Secret
metadata:
  annotations:
    "n": "1.5"
  name: p-inline-s-k695gkmbtk-k695gkmbtk
  namespace: shop
type: Opaque
---
a: 1
apiVersion: v1
b: 2
c: 4
kind: Service
metadata:
  annotations:
    "n": "1.5"
  name: q-p-web-s-t
  namespace: shop
spec:
  path: added
  ports:
  - name: http
    port: 80
---
a: 1
apiVersion: apps/v1
b: 2
kind: Deployment
metadata:
  annotations:
    "n": "1.5"
  labels:
    a: b
    tier: web
  name: p-web-s
  namespace: shop
spec:
  replicas: 2
  template:
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: p-settings-s-4h2mbtbbt6-4h2mbtbbt6
        image: nginx:1-once
        name: main
      - image: busybox:1
        name: side
      serviceAccountName: p-web-s
