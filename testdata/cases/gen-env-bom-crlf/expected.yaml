apiVersion: v1
data:
  A: "1"
  B: "two\r"
  C: "a\rb"
  D: last
kind: ConfigMap
metadata:
  name: e-mbg4b87525
