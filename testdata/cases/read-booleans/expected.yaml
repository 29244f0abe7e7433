apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  v01: true
  v02: true
  v03: true
  v04: tRUE
  v05: false
  v06: false
  v07: false
  v08: "yes"
  v09: "Yes"
  v10: "YES"
  v11: yEs
  v12: "no"
  v13: "NO"
  v14: "on"
  v15: "On"
  v16: "off"
  v17: "OFF"
  v18: "y"
  v19: "Y"
  v20: "n"
  v21: "N"
