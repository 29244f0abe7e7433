apiVersion: v1
kind: Namespace
metadata:
  name: x
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: x
---
apiVersion: v1
kind: StorageClass
metadata:
  name: x
---
apiVersion: v1
kind: CustomResourceDefinition
metadata:
  name: x
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: x
---
apiVersion: v1
kind: PodSecurityPolicy
metadata:
  name: x
---
apiVersion: v1
kind: Role
metadata:
  name: x
---
apiVersion: v1
kind: ClusterRole
metadata:
  name: x
---
apiVersion: v1
kind: RoleBinding
metadata:
  name: x
---
apiVersion: v1
kind: ClusterRoleBinding
metadata:
  name: x
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: x
---
apiVersion: v1
kind: Secret
metadata:
  name: x
---
apiVersion: v1
kind: Endpoints
metadata:
  name: x
---
apiVersion: v1
kind: Service
metadata:
  name: x
---
apiVersion: v1
kind: LimitRange
metadata:
  name: x
---
apiVersion: v1
kind: PriorityClass
metadata:
  name: x
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: x
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: x
---
apiVersion: v1
kind: Deployment
metadata:
  name: x
---
apiVersion: v1
kind: StatefulSet
metadata:
  name: x
---
apiVersion: v1
kind: CronJob
metadata:
  name: x
---
apiVersion: v1
kind: PodDisruptionBudget
metadata:
  name: x
---
apiVersion: v1
kind: DaemonSet
metadata:
  name: x
---
apiVersion: v1
kind: Ingress
metadata:
  name: x
---
apiVersion: v1
kind: Job
metadata:
  name: x
---
apiVersion: v1
kind: Pod
metadata:
  name: x
---
apiVersion: v1
kind: Zebra
metadata:
  name: x
---
apiVersion: v1
kind: MutatingWebhookConfiguration
metadata:
  name: x
---
apiVersion: v1
kind: ValidatingWebhookConfiguration
metadata:
  name: x
