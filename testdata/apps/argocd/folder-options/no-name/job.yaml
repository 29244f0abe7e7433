apiVersion: batch/v1
kind: Job
metadata:
  generateName: hook-
