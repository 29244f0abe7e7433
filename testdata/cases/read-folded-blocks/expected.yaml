apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  a: |
    one two
    three
  b: one two
  c: |
    one

      indented
    two
  d: |+
    one


  e: |-
    {

      "k": 1
    }
  f: |2
      lead
    one two
  g: |2

    one
