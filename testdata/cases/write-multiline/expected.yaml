apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: |-
    a
    b
  v02: |
    a
    b
  v03: |+
    a

  v04: |2+

  v05: |2+


  v06: |2-

    a
  v07: |2-
     a
    b
  v08: |-
    a
     b
  v09: |-
    a

    b
  v10: |-
    a
    ---
    b
  v11: |-
    a
    # b
  v12: |-
    word word word word word word word word word word word word word word word word word word word word word word word word word word word word word word end
    b
