apiVersion: v1
kind: Service
metadata:
  name: kept
---
apiVersion: v1
kind: Service
metadata:
  name: ${EMPTY}
---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
metadata:
  name: own-file
