apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: "\0"
  v02: "\x01"
  v03: "\a\b"
  v04: "\t"
  v05: "a\tb"
  v06: "\v\f"
  v07: "\r"
  v08: "\e[0m"
  v09: "\x1F"
  v10: "a\uFEFFb"
  v11: "\uFEFF\x61\x20\x62"
  v12: "\t "
