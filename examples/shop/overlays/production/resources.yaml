apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: main
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
