apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 0 # Stays: without it there would be one replica.
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
    spec:
      containers:
        - name: shop
          image: registry.example.com/shop:1.4.0
          envFrom:
            - secretRef:
                name: shop-database
            - secretRef:
                name: shop-mail
          resources:
            requests:
              cpu: 0.5 # The server returns 500m,
              memory: 1024Mi # and 1Gi.
