# Every object here is `configured` on every apply, in a field that no file one folder up has.
apiVersion: v1
kind: Pod
metadata: {name: zeros-that-matter, namespace: default}
spec:
  affinity: {}
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 0
  tolerations:
    - {key: node.kubernetes.io/not-ready, operator: Exists, effect: "", value: ""}
    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}
  containers:
    - name: app
      image: app:1
      securityContext: {privileged: false, runAsUser: 0}
      args: ["", a]
      env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1}}}]
      readinessProbe: {httpGet: {port: 80, httpHeaders: [{name: Empty}]}}
  volumes:
    - {name: a, emptyDir: {sizeLimit: 0.5Gi}}
    - {name: b}
    - name: c
      downwardAPI: {items: [{path: cpu, resourceFieldRef: {containerName: app, resource: limits.cpu}}]}
---
apiVersion: v1
kind: Secret
metadata: {name: both-spellings, namespace: default}
data: {a: b2xk, kept: Yg==, empty: ""}
stringData: {a: new, "null": null, text: "é\n"}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: bare-numbers, namespace: kube-public}
spec: {hard: {pods: 1000, requests.cpu: 1.5, requests.storage: 0.5Ti}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: from-minimum, namespace: default}
spec:
  limits:
    - {type: Container, min: {cpu: 0.1, memory: 1Mi}, max: {memory: 2048Mi}, default: {}}
    - {type: Pod, max: {cpu: 4}}
---
apiVersion: v1
kind: Endpoints
metadata: {name: no-protocol, namespace: default}
subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: only-rolling-update, namespace: default, generation: 4}
spec:
  replicas: 0
  strategy: {rollingUpdate: {maxSurge: 0}}
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}, creationTimestamp: null}
    spec: {containers: [{name: app, image: app:1}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cloned-claims, namespace: default}
spec:
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: app:1}]}}
  volumeClaimTemplates:
    - metadata: {name: data, annotations: {}}
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: ""
        dataSource: {kind: PersistentVolumeClaim, name: source}
        resources: {requests: {storage: 1024Mi}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: allow-all, namespace: default}
spec: {podSelector: {}, ingress: [{}, {from: [], ports: []}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: blank-groups}
roleRef: {kind: ClusterRole, name: view}
subjects: [{apiGroup: "", kind: Group, name: staff}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: core-group, namespace: default}
rules: [{apiGroups: [""], resources: [pods], resourceNames: [], verbs: [get]}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: counts, namespace: default}
spec:
  spec:
    devices:
      requests:
        - {name: one, exactly: {deviceClassName: gpu}}
        - {name: all, exactly: {deviceClassName: gpu, allocationMode: All}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: cogs.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Cog, plural: cogs}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns: [{name: A, type: string, jsonPath: .spec.a, priority: 0}]
      schema:
        openAPIV3Schema:
          type: object
          description: ""
          required: []
          properties:
            list: {type: array, default: [], items: {type: string, nullable: false, minLength: 0}}
            map: {type: object, default: {}, additionalProperties: {type: object, properties: {}}}
    - {name: v2, schema: {openAPIV3Schema: {type: object}}}
