apiVersion: fn.kpt.dev/v1alpha1
kind: SetImage
metadata:
  name: release
image:
  name: nginx
  newTag: "1.28"
