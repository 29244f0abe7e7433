# More objects for scripts/kube-tables/mutate_updates.py to update, of the kinds that have rules about it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: growing}
spec: {accessModes: [ReadWriteOnce], storageClassName: growing, resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: fixed}
spec: {accessModes: [ReadWriteMany], storageClassName: fixed, volumeMode: Filesystem, resources: {requests: {storage: 1024Mi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: static}
spec: {accessModes: [ReadOnlyMany], storageClassName: "", volumeName: share, resources: {requests: {storage: 10Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: restored
  annotations: {volume.beta.kubernetes.io/storage-class: growing}
spec:
  accessModes: [ReadWriteOnce]
  volumeAttributesClassName: gold
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
  resources: {requests: {storage: 5Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 10Gi}
  persistentVolumeReclaimPolicy: Delete
  csi: {driver: disk.example.com, volumeHandle: vol-1, fsType: ext4, volumeAttributes: {tier: fast}}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: share}
spec: {accessModes: [ReadWriteMany], capacity: {storage: 1Ti}, mountOptions: [hard], nfs: {server: nas.example.com, path: /share}}
---
apiVersion: v1
kind: Service
metadata: {name: plain}
spec: {selector: {app: web}, ports: [{name: http, port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {type: ClusterIP, clusterIP: None, selector: {app: db}, ports: [{port: 5432, targetPort: sql}]}
---
apiVersion: v1
kind: Service
metadata: {name: public}
spec:
  type: LoadBalancer
  loadBalancerClass: example.com/edge
  externalTrafficPolicy: Local
  sessionAffinity: ClientIP
  selector: {app: web}
  ports: [{name: https, port: 443, protocol: TCP}]
---
apiVersion: v1
kind: Service
metadata: {name: node}
spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: frozen}
immutable: true
data: {mode: fast, level: "3"}
binaryData: {logo: aGk=}
---
apiVersion: v1
kind: Secret
metadata: {name: frozen}
immutable: true
type: Opaque
data: {user: YWRtaW4=}
stringData: {password: example, host: db}
---
apiVersion: v1
kind: Pod
metadata: {name: gated}
spec:
  activeDeadlineSeconds: 100
  schedulingGates: [{name: example.com/quota}]
  nodeSelector: {disk: ssd}
  tolerations: [{key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 30}]
  containers: [{name: main, image: "registry.example.com/tool:1", resources: {limits: {cpu: 500m}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: plain}
spec:
  serviceAccountName: tool
  restartPolicy: Always
  containers:
  - {name: main, image: registry.example.com/tool, imagePullPolicy: Always, ports: [{containerPort: 80, protocol: TCP}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 6
  template:
    spec:
      restartPolicy: Never
      dnsPolicy: ClusterFirst
      serviceAccountName: migrate
      containers:
      - name: main
        image: registry.example.com/migrate:2
        imagePullPolicy: IfNotPresent
        resources: {requests: {memory: 1Gi}}
        env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
        livenessProbe: {httpGet: {port: 80}, periodSeconds: 10}
      volumes: [{name: settings, configMap: {name: settings}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: suspended}
spec:
  suspend: true
  completionMode: Indexed
  completions: 3
  parallelism: 3
  template:
    metadata: {labels: {app: batch}}
    spec:
      restartPolicy: OnFailure
      nodeSelector: {pool: batch}
      containers: [{name: main, image: "registry.example.com/batch:1"}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: recreated}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: main, image: "registry.example.com/web:1"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  podManagementPolicy: OrderedReady
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: "registry.example.com/db:1"}]}
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data, labels: {app: db}}
    spec: {accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 1Gi}}}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec: {attachRequired: true, podInfoOnMount: true, volumeLifecycleModes: [Persistent]}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: disk.example.com
parameters: {iops: "3000"}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: edge}
spec: {controller: example.com/edge}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: outside}
addressType: IPv4
endpoints: [{addresses: [192.0.2.1]}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crates.depot.example.com}
spec:
  group: depot.example.com
  scope: Namespaced
  names: {kind: Crate, plural: crates}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
  - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ledgers.depot.example.com}
spec:
  group: depot.example.com
  scope: Namespaced
  names: {kind: Ledger, plural: ledgers}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: "!has(oldSelf.region) || has(self.region)", message: a region cannot be removed}
            properties:
              region: {type: string, maxLength: 64, x-kubernetes-validations: [{rule: self == oldSelf}]}
              engine: {type: string, maxLength: 64, default: plain, x-kubernetes-validations: [{rule: self == oldSelf}]}
              shards: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
              sealed:
                type: boolean
                x-kubernetes-validations: [{rule: "!oldSelf.orValue(false) || self", optionalOldSelf: true}]
              zones:
                type: array
                maxItems: 8
                x-kubernetes-list-type: set
                items: {type: string, maxLength: 64}
                x-kubernetes-validations: [{rule: "oldSelf.all(zone, zone in self)"}]
              disks:
                type: array
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, maxLength: 64}
                    size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
              key:
                type: object
                properties: {name: {type: string, maxLength: 64}, bits: {type: integer, default: 256}}
                x-kubernetes-validations: [{rule: self == oldSelf}]
---
apiVersion: depot.example.com/v1
kind: Ledger
metadata: {name: full}
spec: {region: north, shards: 3, sealed: true, zones: [a, b], disks: [{name: a, size: 10}, {name: b, size: 80}], key: {name: main}}
---
apiVersion: depot.example.com/v1
kind: Ledger
metadata: {name: small}
spec: {engine: plain, shards: 80, sealed: false, key: {name: main, bits: 256}}
---
apiVersion: depot.example.com/v1
kind: Ledger
metadata: {name: other}
spec: {engine: column, region: south, disks: [{name: a, size: 512}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pallets.depot.example.com}
spec:
  group: depot.example.com
  scope: Cluster
  names: {kind: Pallet, plural: pallets}
  versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: plain}
spec:
  selector: {matchLabels: {app: web, tier: front}}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec: {containers: [{name: main, image: "registry.example.com/web:1"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: plain}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: "registry.example.com/db:1"}]}
  volumeClaimTemplates:
  - {metadata: {name: data, labels: {app: db}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}
