# The chart falls back to batch/v1beta1 and policy/v1beta1, which Kubernetes 1.25 removed, so this fails:
#
#   krender build --enable-helm examples/removed-api | kubectl apply -f -
#
# With --kube-version 1.25 (or --kube-version cluster), the chart chooses batch/v1 and policy/v1.
resources:
  - namespace.yaml
  - ../helm
