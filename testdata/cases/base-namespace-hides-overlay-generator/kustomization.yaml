resources: [overlay]
