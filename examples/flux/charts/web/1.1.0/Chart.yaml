apiVersion: v2
name: web
version: 1.1.0
appVersion: "2.5"
