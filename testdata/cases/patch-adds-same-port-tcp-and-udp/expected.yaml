apiVersion: v1
kind: Service
metadata:
  name: edge
spec:
  ports:
  - name: dns-udp
    port: 53
    protocol: UDP
  - name: web
    port: 8080
    protocol: TCP
