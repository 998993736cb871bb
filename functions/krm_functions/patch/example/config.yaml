apiVersion: krm/v1
kind: PatchTransformer
metadata:
  name: limits
target:
  kind: Deployment
patch: |
  kind: Deployment
  metadata:
    name: any
  spec:
    template:
      spec:
        containers:
          - name: web
            resources:
              limits:
                memory: 64Mi
