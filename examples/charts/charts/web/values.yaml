replicas: 1
memory: 256Mi
# The size of a volume for uploads, if there is to be one.
uploads: ""
