apiVersion: example.com/v1
kind: Thing
metadata:
  name: x
  namespace: app-dev
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: x
  namespace: app2
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: x
  namespace: app
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: x
  namespace: default
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: x
  namespace: zz
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: B
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: a
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: a-b
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: a10
---
apiVersion: example.com/v1
kind: Thing
metadata:
  name: a2
