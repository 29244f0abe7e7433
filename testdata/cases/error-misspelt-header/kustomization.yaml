piVersion: kustomize.config.k8s.io/v1beta1
resources: []
