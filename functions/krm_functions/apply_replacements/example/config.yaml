apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
metadata:
  name: site
replacements:
- source: {kind: ConfigMap, name: kptfile.kpt.dev, fieldPath: data.name}
  targets:
  - select: {kind: ConfigMap, name: settings}
    fieldPaths: [data.site]
