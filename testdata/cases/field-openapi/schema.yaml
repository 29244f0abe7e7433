definitions:
  Thing:
    x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: Thing}]
    properties:
      spec:
        properties:
          merged: {type: array, x-kubernetes-patch-strategy: merge, x-kubernetes-patch-merge-key: id}
