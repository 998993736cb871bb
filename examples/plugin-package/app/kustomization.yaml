resources:
- ../../hello/base
transformers:
- memory.yaml
