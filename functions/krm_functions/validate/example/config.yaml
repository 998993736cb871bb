apiVersion: krm/v1
kind: KubernetesValidator
metadata:
  name: validate
kubeVersion: "1.33"
