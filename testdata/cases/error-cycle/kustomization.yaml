resources: [inner]
