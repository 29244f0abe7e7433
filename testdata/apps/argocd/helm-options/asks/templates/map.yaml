apiVersion: v1
kind: ConfigMap
metadata:
  name: asks
data:
  version: '{{ .Capabilities.KubeVersion.Version }}'
  has: '{{ .Capabilities.APIVersions.Has "example.com/v1" }}'
