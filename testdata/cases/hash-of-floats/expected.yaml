apiVersion: v1
data:
  integer: 9007199254740993
  large: 1.5e+30
  negative-zero: 0
  text: a
  whole: 2
kind: ConfigMap
metadata:
  name: numbers-gmcc6m586d
