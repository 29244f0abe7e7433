apiVersion: v1
data:
  a: 9007199254740993
kind: ConfigMap
metadata:
  name: settings-c928bgkgm4
