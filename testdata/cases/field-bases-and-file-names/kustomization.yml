bases: [one]
resources: [two]
namePrefix: all-
