apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-production
resources:
  - ../../base
components:
  - ../../components/monitoring
patches:
  - path: resources.yaml
replicas:
  - name: web
    count: 3
images:
  - name: registry.example.com/shop
    newTag: 1.4.2
