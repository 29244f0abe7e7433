# valid: each case starts with the code that `--strict` must report, or with `valid`.
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a}]}
---
# unknown-field
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, imagePullPolcy: Always}]}
---
# unknown-field
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, Ports: []}]}
---
# unknown-field
apiVersion: v1
kind: ConfigMap
metadata: {name: a, label: {a: b}}
---
# valid: apply drops a null before the server sees it.
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, unknown: null, env: null}]}
---
# wrong-type
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, env: [{name: A, value: 1}]}]}
---
# wrong-type
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, ports: [{containerPort: '80'}]}]}
---
# wrong-type
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, ports: [{containerPort: 80.5}]}]}
---
# wrong-type
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, ports: [{containerPort: 3000000000}]}]}
---
# valid
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, ports: [{containerPort: 80.0}], resources: {limits: {cpu: 0.5, memory: 1e9}}}]}
---
# wrong-type
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, command: sh}]}
---
# wrong-type
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, stdin: 'true'}]}
---
# wrong-type
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data: {a: true}
---
# invalid-value
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, resources: {limits: {memory: 1GB}}}]}
---
# invalid-value
apiVersion: v1
kind: Secret
metadata: {name: a}
data: {a: not base64}
---
# invalid-value
apiVersion: v1
kind: Secret
metadata: {name: a}
data: {a: YQ}
---
# missing-field
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a}]}
---
# missing-field
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: ''}]}
---
# missing-field
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, volumeMounts: [{name: v}]}], volumes: [{name: v}]}
---
# missing-field
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
---
# valid: the schema calls `value` and `apiGroup` required, but the server does not.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: a}
---
# valid
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: 'System:a'}
roleRef: {kind: Role, name: a}
---
# invalid-name
apiVersion: v1
kind: ConfigMap
metadata: {name: Upper}
---
# invalid-name
apiVersion: v1
kind: ConfigMap
metadata: {name: a, namespace: a.b}
---
# invalid-name
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data: {a/b: c}
---
# invalid-name
apiVersion: v1
kind: ConfigMap
metadata: {name: a, labels: {'a b': c}}
---
# invalid-name
apiVersion: v1
kind: ConfigMap
metadata: {name: a, labels: {Example.com/a: c}}
---
# valid
apiVersion: v1
kind: ConfigMap
metadata: {name: a.b, labels: {example.com/A_b: '', a: A.b_c}, annotations: {Example.com/a: 'any: text'}}
---
# invalid-value
apiVersion: v1
kind: ConfigMap
metadata: {name: a, labels: {version: 1.0+build}}
---
# invalid-value
apiVersion: v1
kind: ConfigMap
metadata: {name: a, labels: {commit: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
---
# invalid-value
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a}], nodeSelector: {a: b/c}}
---
# invalid-name
apiVersion: v1
kind: Service
metadata: {name: a.b}
spec: {ports: [{port: 80}]}
---
# invalid-name
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: my_app, image: a}]}
---
# invalid-name
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: a, image: a, ports: [{containerPort: 80, name: a-very-long-port-name}]}]}
---
# invalid-name
apiVersion: batch/v1
kind: Job
metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
spec: {template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
---
# valid
apiVersion: batch/v1
kind: Job
metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
spec: {manualSelector: true, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
---
# valid
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
spec: {size: 10%, ratio: 1, free: {a: {b: c}}, routes: [{note: null}], ports: [{port: 1.0}]}
status: {}
---
# valid
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
spec: {object: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {}}}
---
# unknown-field
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
spec: {prots: []}
---
# unknown-field
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
spec: {zones: {east: {part: []}}}
---
# unknown-field
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a, annotation: {a: b}}
spec: {}
---
# wrong-type
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
spec: {size: 1.5}
---
# wrong-type
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
spec: {tags: [1]}
---
# missing-field
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
spec: {ports: [{name: a}]}
---
# invalid-value
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
spec: {mode: fsat}
---
# invalid-name
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a_b}
spec: {}
---
# invalid-value
apiVersion: v1
kind: Namespace
metadata: {name: a, labels: {pod-security.kubernetes.io/enforce: Restricted}}
---
# invalid-value
apiVersion: v1
kind: Namespace
metadata: {name: a, labels: {pod-security.kubernetes.io/warn-version: v1.33.0}}
---
# valid
apiVersion: v1
kind: Namespace
metadata: {name: a, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/audit-version: v1.33, pod-security.kubernetes.io/other: a}}
