apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  inner:
    a: one two three
    b: |-
      one
      # not a comment two
    c: joinedhere
    d: |
      header at key column
