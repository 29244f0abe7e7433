apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: AéA
  v02: "\a\b\e\f\v\0"
  v03: a b
  v04: a b
  v05: it's
  v06: '"\'
  v07: a\nb
  v08: it's
  v09: "a\tb"
