"""`Model`: typed views of YAML, with their decoding and their JSON Schema."""
