apiVersion: v1
kind: Service
metadata:
  name: ${ONE}
---
apiVersion: v1
kind: Service
metadata:
  name: ${OTHER}
