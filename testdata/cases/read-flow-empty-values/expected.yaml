apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a:
    x: ""
    "y": 1
  b:
    x: ""
  c:
    x: null
    "y": null
  d:
  - x: ""
  e:
    p:
      q: ""
  f:
    x:1: ""
  g:
    'x:': ""
    "y": 1
  h:
  - x: ""
