configMapGenerator: [{name: settings}]
patches:
- {target: {name: settings}, options: {allowNameChange: true}, patch: "{kind: ConfigMap, metadata: {name: renamed}}"}
replacements:
- source: {kind: ConfigMap, fieldPath: metadata}
  targets: [{select: {kind: ConfigMap}, fieldPaths: [metadata.copy], options: {create: true}}]
