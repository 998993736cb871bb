# Not an object for the cluster: the sidecar reads it from a file.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: krm
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  # Takes every source with a kustomization, unless its Application has `kustomize:` options.
  # Without this rule, only the Applications that name the plugin use it.
  discover:
    find:
      glob: "{kustomization.yaml,kustomization.yml,Kustomization}"
  # Whoever writes an Application sets these, so none may run a program or lift the load restrictor.
  parameters:
    static:
    - {name: strict, title: Fail on any warning, itemType: boolean, string: "false"}
    - {name: validate, title: Fail on what the API server would refuse, itemType: boolean, string: "false"}
    - {name: compat, title: Print exactly what kustomize prints, itemType: boolean, string: "false"}
    - {name: silence, title: Codes of warnings to pass over, collectionType: array}
  generate:
    command:
    - sh
    - -c
    - |
      set -- --enable-helm --helm-kube-version="$KUBE_VERSION"
      for api in $(echo "$KUBE_API_VERSIONS" | tr , ' '); do set -- "$@" --helm-api-versions="$api"; done
      if [ "$PARAM_STRICT" = true ]; then set -- "$@" --strict; fi
      if [ "$PARAM_VALIDATE" = true ]; then set -- "$@" --validate --kube-version="$KUBE_VERSION"; fi
      if [ "$PARAM_COMPAT" = true ]; then set -- "$@" --compat; fi
      n=0
      while code=$(printenv "PARAM_SILENCE_$n"); do set -- "$@" --silence="$code"; n=$((n + 1)); done
      exec krm build "$@" .
