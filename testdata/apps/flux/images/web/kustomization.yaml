resources: [web.yaml]
images: [{name: nginx, newName: mirror/nginx, newTag: "1.26"}]
