apiVersion: example.com/v1
kind: Thing
metadata:
  name: a
z: |+
  x

---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: b
z: |+
  x

