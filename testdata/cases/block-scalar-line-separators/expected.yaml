apiVersion: v1
kind: X
metadata:
  name: a
spec:
  first: |2
       one
    two
  kept: |+
    one
 
  last: 'one '
  refolded: |
    one

      indented
  refoldedAndKept: |+
    one


   stripped: one
  unfolded: |
    one     two three
