helmCharts: [{name: echo, releaseName: web, namespace: shop}]
