resources: [base]
labels: [{pairs: {app: changed}}]
