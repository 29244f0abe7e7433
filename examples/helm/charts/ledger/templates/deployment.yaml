apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-ledger
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}-ledger
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-ledger
    spec:
      containers:
        - name: ledger
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
