apiVersion: v1
kind: ConfigMap
metadata:
  copy:
    annotations:
      internal.config.kubernetes.io/allowNameChange: enabled
      internal.config.kubernetes.io/generatorBehavior: unspecified
      internal.config.kubernetes.io/needsHashSuffix: enabled
      internal.config.kubernetes.io/previousKinds: ConfigMap
      internal.config.kubernetes.io/previousNames: settings
      internal.config.kubernetes.io/previousNamespaces: default
    copy: {}
    name: renamed
  name: renamed-6ct58987ht
