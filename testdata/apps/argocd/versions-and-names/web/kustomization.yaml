helmCharts: [{name: asks, releaseName: asks}]
