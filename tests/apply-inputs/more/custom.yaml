apiVersion: example.com/v1
kind: Gadget
metadata: {name: custom, namespace: default}
spec:
  tags: []
  free: {empty: {}, blank: "", zero: 0}
  ports: [{port: 80}, {port: 53, protocol: UDP, name: ""}]
  routes: [{host: null}, {host: b, retry: {attempts: 0}}]
status: {phase: Ready}
