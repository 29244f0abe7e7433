apiVersion: v2
name: asks
version: 1.0.0
