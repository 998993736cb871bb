resources:
- deployment.yaml
- service.yaml
configMapGenerator:
- name: hello
  literals:
  - GREETING=Hello
