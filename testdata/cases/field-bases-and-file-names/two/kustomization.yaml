resources: [../one]
nameSuffix: -two
