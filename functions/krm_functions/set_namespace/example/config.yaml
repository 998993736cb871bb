apiVersion: fn.kpt.dev/v1alpha1
kind: SetNamespace
metadata:
  name: move
namespace: prod
