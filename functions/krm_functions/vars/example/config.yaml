apiVersion: krm/v1
kind: VarTransformer
metadata:
  name: db-host
vars:
  - name: DB_HOST
    objref:
      apiVersion: v1
      kind: Service
      name: db
