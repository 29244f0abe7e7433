apiVersion: v1
kind: ConfigMap
metadata:
  name: asks
data:
  version: '{{ if .Values.quiet }}{{ else }}{{ .Capabilities.KubeVersion.Version }}{{ end }}'
  values: '{{ toJson .Values }}'
