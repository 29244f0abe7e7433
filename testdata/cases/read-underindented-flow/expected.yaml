apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  inner:
    a:
    - x
    - "y"
    b:
      k: 1
      l: 2
    c:
    - - p
      - q
