namePrefix: own-
resources: [web.yaml]
commonLabels: {team: shop}
commonAnnotations: {note: own}
images: [{name: nginx, newName: mirror/nginx, newTag: "1.26"}]
