apiVersion: example.com/v1
kind: Bag
metadata: {name: bag}
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: in-a-bag}}
