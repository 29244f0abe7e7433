# Valid objects that use many fields. Tests make their mistakes in these.
apiVersion: v1
kind: Pod
metadata:
  name: full
  labels: {app: full}
  annotations: {controller.kubernetes.io/pod-deletion-cost: "5"}
  finalizers: [example.com/cleanup]
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: full, uid: "1", controller: true}]
spec:
  serviceAccountName: full
  hostname: full
  subdomain: shop
  activeDeadlineSeconds: 600
  terminationGracePeriodSeconds: 20
  dnsPolicy: None
  dnsConfig: {nameservers: [10.1.1.1], searches: [shop.svc], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 10.1.1.2, hostnames: [db.example.com]}]
  nodeSelector: {kubernetes.io/os: linux}
  os: {name: linux}
  readinessGates: [{conditionType: example.com/ready}]
  schedulingGates: [{name: example.com/quota}]
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
  securityContext:
    runAsUser: 1000
    fsGroup: 1000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [5]
    seccompProfile: {type: Localhost, localhostProfile: profiles/audit.json}
    sysctls: [{name: net.core.somaxconn, value: "1024"}]
  tolerations:
    - {key: dedicated, operator: Equal, value: shop, effect: NoSchedule}
    - {operator: Exists, effect: NoExecute, tolerationSeconds: 30}
  topologySpreadConstraints:
    - {maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: full}}}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: zone, operator: In, values: [a, b]}, {key: cores, operator: Gt, values: ["4"]}]
            matchFields: [{key: metadata.name, operator: NotIn, values: [old]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 10, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            namespaces: [shop]
            labelSelector: {matchExpressions: [{key: app, operator: In, values: [full]}]}
  initContainers:
    - {name: migrate, image: migrate, command: [migrate]}
    - {name: proxy, image: proxy, restartPolicy: Always, startupProbe: {grpc: {port: 9000}}}
  containers:
    - name: main
      image: shop:1
      imagePullPolicy: Always
      ports: [{name: http, containerPort: 80, hostPort: 8080}, {name: dns, containerPort: 53, protocol: UDP}]
      envFrom: [{configMapRef: {name: settings}, prefix: APP_}, {secretRef: {name: keys}}]
      env:
        - {name: MODE, value: fast}
        - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
        - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
        - {name: COLOUR, valueFrom: {configMapKeyRef: {name: settings, key: colour}}}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: keys, key: token}}}
      resources:
        requests: {cpu: 100m, memory: 64Mi, example.com/gpu: 1}
        limits: {cpu: 1, memory: 128Mi, example.com/gpu: 1, hugepages-2Mi: 4Mi}
        claims: [{name: gpu}]
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      livenessProbe: {httpGet: {path: /, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: a}]}, periodSeconds: 5}
      readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}
      lifecycle: {postStart: {exec: {command: [warm]}}, preStop: {sleep: {seconds: 5}}}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, appArmorProfile: {type: RuntimeDefault}}
      volumeDevices: [{name: disk, devicePath: /dev/disk}]
      volumeMounts:
        - {name: settings, mountPath: /etc/shop, subPath: shop.conf, readOnly: true}
        - {name: host, mountPath: /host, mountPropagation: HostToContainer}
  volumes:
    - {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: colour, path: shop.conf, mode: 256}]}}
    - {name: keys, secret: {secretName: keys}}
    - {name: host, hostPath: {path: /var/log, type: Directory}}
    - {name: scratch, emptyDir: {sizeLimit: 1Gi}}
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
    - {name: share, nfs: {server: files, path: /share}}
    - {name: vault, csi: {driver: secrets.example.com, nodePublishSecretRef: {name: keys}}}
    - name: temporary
      ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
    - name: facts
      downwardAPI:
        items:
          - {path: labels, fieldRef: {fieldPath: metadata.labels}}
          - {path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu}}
    - name: all
      projected:
        sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
          - configMap: {name: settings, items: [{key: colour, path: colour}]}
          - secret: {name: keys, items: [{key: token, path: key}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  minReadySeconds: 10
  progressDeadlineSeconds: 60
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}, matchExpressions: [{key: tier, operator: In, values: [front]}]}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec:
      resources: {requests: {cpu: 1}, limits: {cpu: 2}}
      containers: [{name: main, image: web, ports: [{name: http, containerPort: 80}], resources: {requests: {cpu: 500m}}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      hostPID: true
      containers:
        - {name: main, image: agent, ports: [{containerPort: 9100, hostPort: 9100}], securityContext: {privileged: true}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: pool}
spec:
  selector: {matchLabels: {app: pool}}
  template: {metadata: {labels: {app: pool}}, spec: {containers: [{name: main, image: pool}]}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old}
spec:
  selector: {app: old}
  template: {metadata: {labels: {app: old}}, spec: {containers: [{name: main, image: old}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: batch}
spec:
  completions: 10
  parallelism: 2
  completionMode: Indexed
  backoffLimitPerIndex: 1
  maxFailedIndexes: 3
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {containerName: main, operator: In, values: [1, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: 0 3 * * mon-fri
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  jobTemplate: {spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: main, image: nightly}]}}}}
