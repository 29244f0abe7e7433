apiVersion: v1
kind: Secret
metadata:
  name: shop-mail
stringData: # The server returns this as `data`.
  password: not-a-real-password
