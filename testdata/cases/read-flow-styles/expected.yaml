apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a:
  - x
  - "y"
  b:
    p: 1
  c:
  - k: v
  - k: v
  - []
  - - - 1
  d:
  - a:b
  - http://h/p
  - '-'
  - -x
  - a#b
  - a b
  - 'x:'
  e:
    k: 1
    l:
    - 2
  f:
  - x
  g: x
  h:
  - x
  - two words
