apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
    - name: http
     port: 80
