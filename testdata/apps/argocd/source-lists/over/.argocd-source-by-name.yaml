helm:
  releaseName: mine
