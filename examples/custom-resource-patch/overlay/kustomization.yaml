# The patch is meant to edit one step, but replaces the whole list, so the build warns:
#
#   krender build examples/custom-resource-patch/overlay
#
# With --merge-crd-lists, the steps merge by name, as their CRD declares.
resources:
  - ../base
patches:
  - path: longer-build.yaml
