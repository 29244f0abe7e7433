{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: a}, annotations: {n: 1.50}, fieldSpecs: [{path: metadata/annotations, create: true}]}
---
{apiVersion: builtin, kind: LabelTransformer, metadata: {name: a}, labels: {a: b}, fieldSpecs: [{path: metadata/labels}]}
---
{apiVersion: builtin, kind: ImageTagTransformer, metadata: {name: a}, imageTag: {name: nginx, tagSuffix: -once}}
---
{apiVersion: builtin, kind: NamespaceTransformer, metadata: {name: a, namespace: shop}, unsetOnly: true}
---
{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, target: {name: web}, patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, a: 1}'}
---
{apiVersion: builtin, kind: PatchJson6902Transformer, metadata: {name: a}, target: {name: web}, jsonOp: '[{"op": "add", "path": "/b", "value": 2}]'}
---
{apiVersion: builtin, kind: PatchStrategicMergeTransformer, metadata: {name: a}, patches: '{apiVersion: v1, kind: Service, metadata: {name: web}, c: 3}'}
---
{apiVersion: builtin, kind: ReplicaCountTransformer, metadata: {name: a}, replica: {name: web, count: 2}, fieldSpecs: [{kind: Deployment, path: spec/replicas, create: true}]}
---
{apiVersion: builtin, kind: ReplacementTransformer, metadata: {name: a}, replacements: [{sourceValue: "4", targets: [{select: {kind: Service}, fieldPaths: [c]}]}]}
---
{apiVersion: builtin, kind: ValueAddTransformer, metadata: {name: a}, value: added, targets: [{selector: {kind: Service}, fieldPath: spec/path, filePathPosition: 1}]}
---
{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: a}, prefix: p-, fieldSpecs: [{path: metadata/name}]}
---
{apiVersion: builtin, kind: SuffixTransformer, metadata: {name: a}, suffix: -s, fieldSpecs: [{path: metadata/name}]}
---
{apiVersion: builtin, kind: PrefixSuffixTransformer, metadata: {name: a}, prefix: q-, suffix: -t, fieldSpecs: [{kind: Service, path: metadata/name}]}
---
{apiVersion: builtin, kind: HashTransformer, metadata: {name: a}}
