apiVersion: v1
kind: Pod
metadata:
  name: ledger
spec:
  containers:
  - image: ledger:1
    name: main
  initContainers:
  - image: unpack:2
    name: unpack
  - image: fetch:1
    name: fetch
