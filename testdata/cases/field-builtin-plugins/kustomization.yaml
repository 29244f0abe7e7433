resources: [app.yaml]
generators:
- generators
- "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: inline}, literals: [a=b]}"
transformers: [transformers.yaml]
validators:
- "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: v}, labels: {absent: a}, fieldSpecs: [{path: absent}]}"
