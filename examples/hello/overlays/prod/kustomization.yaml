resources:
- ../../base
namespace: hello
images:
- name: registry.example/hello
  newTag: "1.1"
replicas:
- name: hello
  count: 3
patches:
- path: memory.yaml
