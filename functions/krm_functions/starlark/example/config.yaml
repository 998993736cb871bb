apiVersion: fn.kpt.dev/v1alpha1
kind: StarlarkRun
metadata:
  name: scale
params:
  replicas: 3
source: |
  wanted = ctx.resource_list["functionConfig"]["params"]["replicas"]
  for item in ctx.resource_list["items"]:
    if item["kind"] == "Deployment":
      item["spec"]["replicas"] = wanted
