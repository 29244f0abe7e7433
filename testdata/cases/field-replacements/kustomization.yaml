resources: [app.yaml]
replacements:
- path: from-file.yaml
- sourceValue: literal
  targets:
  - select: {name: web}
    reject: [{kind: Deployment}]
    fieldPaths: ["metadata.annotations.[example.com/note]"]
    options: {create: true}
