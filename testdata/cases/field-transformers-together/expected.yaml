apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    team: shop
  labels:
    common: "1"
    custom: d
    plain: a
    selected: c
    templated: b
  name: a-web-z
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    team: shop
  labels:
    common: "1"
    custom: d
    plain: a
    selected: c
    templated: b
  name: a-web-z
rules:
- resourceNames:
  - a-settings-z-4h2mbtbbt6
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    team: shop
  labels:
    common: "1"
    custom: d
    plain: a
    selected: c
    templated: b
  name: a-web-z
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: a-web-z
subjects:
- kind: ServiceAccount
  name: a-web-z
  namespace: shop
- kind: ServiceAccount
  name: default
  namespace: shop
---
apiVersion: v1
data:
  a: b
kind: ConfigMap
metadata:
  annotations:
    team: shop
  labels:
    common: "1"
    custom: d
    plain: a
    selected: c
    templated: b
  name: a-settings-z-4h2mbtbbt6
  namespace: shop
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    team: shop
  labels:
    common: "1"
    custom: d
    plain: a
    selected: c
    templated: b
  name: a-web-z
  namespace: shop
spec:
  extra:
    custom: d
  ports:
  - name: http
    port: 80
  selector:
    common: "1"
    selected: c
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    team: shop
  labels:
    common: "1"
    custom: d
    plain: a
    selected: c
    templated: b
    tier: web
  name: a-web-z
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels:
      common: "1"
      selected: c
  template:
    metadata:
      annotations:
        team: shop
      labels:
        common: "1"
        selected: c
        templated: b
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: a-settings-z-4h2mbtbbt6
        image: example.com/nginx:2
        name: main
      - image: busybox@sha256:abc
        name: side
      serviceAccountName: a-web-z
