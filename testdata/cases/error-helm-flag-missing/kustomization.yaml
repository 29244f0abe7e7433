helmCharts: [{name: chart}]
