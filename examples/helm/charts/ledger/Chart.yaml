apiVersion: v2
name: ledger
description: A service with a nightly backup, which picks API versions from the cluster's capabilities
version: 1.0.0
appVersion: 2.4.1
