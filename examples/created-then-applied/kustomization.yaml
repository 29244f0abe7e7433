# After `kubectl create`, the first apply warns of a missing annotation, and never prunes a removed key:
#
#   krender build examples/created-then-applied | kubectl create -f -
#   krender build examples/created-then-applied | kubectl apply -f -
#
# Add --save-config to the first build, and the apply says `unchanged`.
namespace: default
resources:
  - settings.yaml
