apiVersion: v1
data:
  a: x
  b: x
  c: '"x"'
  d: '"x'''
  e: '"'
  f: ""
  g: x" "y
  h: ' "x"'
  i: a=b
  j: ""
  k: |-
    one
    two
  'l ': x
  m: a\nb
kind: ConfigMap
metadata:
  name: l-db8h969598
