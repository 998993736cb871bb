apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: nginx:1.27 # the image function sets the tag
      envFrom:
        - secretRef:
            name: login # follows the generated name
