apiVersion: v1
kind: Service
metadata:
  name: added
spec:
  ports:
  - name: b
    port: 81
    protocol: TCP
  - name: a
    port: 80
    protocol: TCP
---
apiVersion: v1
kind: Service
metadata:
  name: base-omits
spec:
  ports:
  - name: a
    port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: both
spec:
  ports:
  - name: t
    port: 53
    protocol: TCP
  - name: u
    port: 53
    protocol: UDP
    targetPort: 1
---
apiVersion: v1
kind: Service
metadata:
  name: neither
spec:
  ports:
  - name: b
    port: 81
    targetPort: 1
  - name: a
    port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: patch-omits
spec:
  ports:
  - name: a
    port: 80
    protocol: TCP
