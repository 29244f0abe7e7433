helmCharts: [{name: web}]
