apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: regions.example.com
spec:
  group: example.com
  names:
    kind: Region
    plural: regions
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
---
apiVersion: example.com/v1
kind: Region
metadata:
  name: west
  namespace: finance
