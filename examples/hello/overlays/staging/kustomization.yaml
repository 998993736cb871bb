resources:
- ../../base
namespace: hello
images:
- name: registry.example/hello
  newTag: "1.2"
configMapGenerator:
- name: hello
  behavior: merge
  literals:
  - GREETING=Hello from staging
