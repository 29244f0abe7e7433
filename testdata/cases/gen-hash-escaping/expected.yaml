apiVersion: v1
data:
  k: "\b\f\t\x01"
kind: ConfigMap
metadata:
  name: control-7mkd5d7hhm
---
apiVersion: v1
data:
  k: <a>&b
kind: ConfigMap
metadata:
  name: html-c2gm775cb7
---
apiVersion: v1
data:
  _: d
  K: c
  k9: b
  k10: a
kind: ConfigMap
metadata:
  name: order-5g7m765fdk
---
apiVersion: v1
data:
  k: 'a     b'
kind: ConfigMap
metadata:
  name: separator-2cg7d79b42
---
apiVersion: v1
data:
  k: "é\U0001F600"
kind: ConfigMap
metadata:
  name: unicode-f52dc5td76
