resources: [app.yaml]
patches:
- {target: {group: apps, version: "v\\d"}, patch: '[{"op": "add", "path": "/byGroup", "value": 1}]'}
- {target: {kind: "Service|Job", name: "w.*"}, patch: '[{"op": "add", "path": "/byName", "value": 1}]'}
- {target: {namespace: default, labelSelector: "tier in (web)"}, patch: '[{"op": "add", "path": "/byLabel", "value": 1}]'}
- {target: {annotationSelector: "!absent"}, patch: '[{"op": "add", "path": "/byAnnotation", "value": 1}]'}
- target: {kind: Service}
  options: {allowNameChange: true, allowKindChange: true}
  patch: "{kind: Thing, metadata: {name: renamed}}"
patchesStrategicMerge:
- "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}"
patchesJson6902:
- target: {kind: Deployment, name: web}
  patch: |
    - {op: replace, path: /apiVersion, value: example.com/v1}
    - {op: replace, path: /kind, value: Rollout}
    - {op: replace, path: /metadata/name, value: moved}
