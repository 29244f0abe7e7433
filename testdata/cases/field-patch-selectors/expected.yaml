apiVersion: example.com/v1
byAnnotation: 1
byGroup: 1
byLabel: 1
kind: Rollout
metadata:
  labels:
    tier: web
  name: moved
spec:
  paused: true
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
apiVersion: v1
byAnnotation: 1
byName: 1
kind: Thing
metadata:
  name: renamed
spec:
  ports:
  - name: http
    port: 80
