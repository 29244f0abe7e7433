apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a:
  - p
  - q
  - r
  - new
  b:
  - p
  - q
  - r
  - new
  c:
  - p
  - q
  - r
  - new
  d:
  - p
  - q
  - new
  - r
  e:
  - p
  - q
  f:
  - p
  - q
  - new
  g:
  - p
  - new
  - r
  h:
  - new
  - p
  - q
  - r
