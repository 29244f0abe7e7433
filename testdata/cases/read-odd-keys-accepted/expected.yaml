"1.50": d
"010": c
"True": e
apiVersion: example.com/v1
kind: Thing
metadata:
  name: t
spec:
  "5": 5
  "No": 3
  explicit: 4
  "on": 1
  valueless: null
  "y": 2
