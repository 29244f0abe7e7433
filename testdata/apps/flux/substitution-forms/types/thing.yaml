apiVersion: example.com/v1
kind: Thing
metadata:
  name: ${a}
spec:
  count: ${count}
  quoted: "${count}"
  flag: ${flag}
  lines: ${lines}
  map: ${map}
  empty: ${empty}
  ${a}: key
