apiVersion: v1
kind: X
metadata:
  name: a
spec:
  first: |2
       one
    two
  last: |
    one   kept: |+
    one
 
  unfolded: >
    one     two
    three
  refolded: >2
    one
          indented
  refoldedAndKept: >+
    one

   stripped: |-
    one 
