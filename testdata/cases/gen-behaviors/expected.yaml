apiVersion: v1
data:
  a: "1"
  b: "3"
  c: "4"
kind: ConfigMap
metadata:
  labels:
    from: base
  name: base-merged-fbcmkbc66h
---
apiVersion: v1
data:
  c: "4"
kind: ConfigMap
metadata:
  labels:
    from: base
  name: base-replaced-257h29ftfg
---
apiVersion: v1
data:
  c: "4"
kind: ConfigMap
metadata:
  name: fresh-257h29ftfg
---
apiVersion: v1
data:
  a: MQ==
  b: Mg==
kind: Secret
metadata:
  name: base-s-8fb7cfch84
type: Opaque
