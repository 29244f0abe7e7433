apiVersion: v1
kind: Namespace
metadata:
  name: x
---
apiVersion: example.com/v1
kind: Namespace
metadata:
  name: x
---
apiVersion: serving.example.com/v1
kind: Service
metadata:
  name: x
---
apiVersion: v1
kind: Service
metadata:
  name: x
---
apiVersion: apps.example.com/v1
kind: Abc
metadata:
  name: x
---
apiVersion: apps/v10
kind: Abc
metadata:
  name: x
---
apiVersion: apps/v1
kind: Abc
metadata:
  name: x
---
apiVersion: apps/v1
kind: Zed
metadata:
  name: x
---
apiVersion: apps/v1beta1
kind: Abc
metadata:
  name: x
---
apiVersion: apps/v2
kind: Abc
metadata:
  name: x
---
apiVersion: batch/v1
kind: Job
metadata:
  name: x
---
apiVersion: v1
kind: Pod
metadata:
  name: x
