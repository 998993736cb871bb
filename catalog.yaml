# Printed by `krm catalog`.
apiVersion: config.kubernetes.io/v1alpha1
kind: KRMFunctionCatalog
metadata:
  name: krm
spec:
  krmFunctions:
  - group: krm
    names:
      kind: NamespaceTransformer
    description: Moves resources to a namespace. Cluster-scoped kinds get none, a Namespace object is renamed, and references such as RoleBinding subjects and webhook services follow. A second run changes nothing.
    publisher: krm
    tags:
    - namespace
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/namespace/README.md
      examples:
      - functions/krm_functions/namespace/example
      runtime:
        container:
          image: localhost/krm/namespace:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Move resources to a namespace.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            namespace:
              type: string
              description: The namespace. By default the config's own `metadata.namespace`, as in kustomize.
            unsetOnly:
              type: boolean
              description: Write only the fields that are absent or empty.
            setRoleBindingSubjects:
              type: string
              enum:
              - ""
              - defaultOnly
              - allServiceAccounts
              - none
              description: Which subjects of a binding move, besides those whose ServiceAccount is among the items.
            namespaceMatcher:
              type: string
              description: Move only what is in this namespace.
            updateDependsOn:
              type: boolean
              description: Also follow the move in kpt's `config.kubernetes.io/depends-on` annotations.
            reportRename:
              type: boolean
              description: Warn whenever a Namespace object is renamed, not only when it takes a shared namespace's name.
            fieldSpecs:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: Fields to set besides `metadata.namespace`. By default those of kustomize's `namespace:`.
            likeKustomize:
              type: boolean
              description: Do nothing if no namespace is given, instead of failing.
          additionalProperties: false
  - group: krm
    names:
      kind: ImageTagTransformer
    description: Changes the name, tag or digest of an image, or moves every image from one registry to another. It covers `containers`, `initContainers`, `ephemeralContainers` and image volumes, in any kind.
    publisher: krm
    tags:
    - image
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/image/README.md
      examples:
      - functions/krm_functions/image/example
      runtime:
        container:
          image: localhost/krm/image:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Change the name, tag or digest of an image, or move all images to another registry.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            imageTag:
              type: object
              properties:
                name:
                  type: string
                  description: The image to change, without tag or digest. It is a regular expression.
                newName:
                  type: string
                newTag:
                  type: string
                tagSuffix:
                  type: string
                  description: Added to the tag, unless `newTag` or `digest` is given.
                digest:
                  type: string
              additionalProperties: false
            images:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                    description: The image to change, without tag or digest. It is a regular expression.
                  newName:
                    type: string
                  newTag:
                    type: string
                  tagSuffix:
                    type: string
                    description: Added to the tag, unless `newTag` or `digest` is given.
                  digest:
                    type: string
                additionalProperties: false
              description: Several images, as in a kustomization. They are changed in order, after `imageTag`.
            fromRegistry:
              type: string
              description: Move every image under this prefix, such as `docker.io` or `ghcr.io/team`, to `toRegistry`.
            toRegistry:
              type: string
            fieldSpecs:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: More fields that hold an image.
            likeKustomize:
              type: boolean
              description: Cover only `containers`, `initContainers` and `fieldSpecs`; add `tagSuffix` twice where both apply.
          additionalProperties: false
  - group: krm
    names:
      kind: SecretGenerator
    description: Generates a Secret from literals, files and env files. Its name gets a hash of its content, and references to it follow, so a change rolls the workloads that use it.
    publisher: krm
    tags:
    - secret-generator
    - generator
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/secret_generator/README.md
      examples:
      - functions/krm_functions/secret_generator/example
      runtime:
        container:
          image: localhost/krm/secret-generator:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Generate a Secret. Its name and namespace default to those of the config.
          properties:
            name:
              type: string
            namespace:
              type: string
            behavior:
              type: string
              description: '`create` (the default), `merge` or `replace`.'
            literals:
              type: array
              items:
                type: string
              description: '`key=value` pairs.'
            files:
              type: array
              items:
                type: string
              description: '`path` or `key=path`; each file becomes one value.'
            envs:
              type: array
              items:
                type: string
              description: Files with a `key=value` pair on each line.
            env:
              type: string
              description: The old spelling of one entry of `envs`.
            options:
              type: object
              properties:
                labels:
                  type: object
                  additionalProperties:
                    type: string
                annotations:
                  type: object
                  additionalProperties:
                    type: string
                disableNameSuffixHash:
                  type: boolean
                immutable:
                  type: boolean
              additionalProperties: false
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            kustomizeMerge:
              type: boolean
              description: Merge as kustomize does, which drops `stringData` and can leave a key in two fields.
            likeKustomize:
              type: boolean
              description: Write keys without quotes, so that an object with a key such as `80` cannot be printed.
            type:
              type: string
              description: '`Opaque` by default.'
            emitStringData:
              type: boolean
              description: Put text in `stringData`, unencoded. What is not UTF-8 or has control characters goes to `data`.
          additionalProperties: false
  - group: krm
    names:
      kind: ConfigMapGenerator
    description: Generates a ConfigMap from literals, files and env files. Its name gets a hash of its content, and references to it follow, so a change rolls the workloads that use it.
    publisher: krm
    tags:
    - configmap-generator
    - generator
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/configmap_generator/README.md
      examples:
      - functions/krm_functions/configmap_generator/example
      runtime:
        container:
          image: localhost/krm/configmap-generator:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Generate a ConfigMap. Its name and namespace default to those of the config.
          properties:
            name:
              type: string
            namespace:
              type: string
            behavior:
              type: string
              description: '`create` (the default), `merge` or `replace`.'
            literals:
              type: array
              items:
                type: string
              description: '`key=value` pairs.'
            files:
              type: array
              items:
                type: string
              description: '`path` or `key=path`; each file becomes one value.'
            envs:
              type: array
              items:
                type: string
              description: Files with a `key=value` pair on each line.
            env:
              type: string
              description: The old spelling of one entry of `envs`.
            options:
              type: object
              properties:
                labels:
                  type: object
                  additionalProperties:
                    type: string
                annotations:
                  type: object
                  additionalProperties:
                    type: string
                disableNameSuffixHash:
                  type: boolean
                immutable:
                  type: boolean
              additionalProperties: false
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            kustomizeMerge:
              type: boolean
              description: Merge as kustomize does, which drops `stringData` and can leave a key in two fields.
            likeKustomize:
              type: boolean
              description: Write keys without quotes, so that an object with a key such as `80` cannot be printed.
            emitBinaryData:
              type: boolean
              description: Put every value in `binaryData`, in base64.
          additionalProperties: false
  - group: krm
    names:
      kind: LabelTransformer
    description: Adds labels to resources, and on request to their pod templates and selectors. A second run changes nothing.
    publisher: krm
    tags:
    - labels
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/labels/README.md
      examples:
      - functions/krm_functions/labels/example
      runtime:
        container:
          image: localhost/krm/labels:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Add labels to `metadata`, and to whatever else is asked for.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            likeKustomize:
              type: boolean
              description: Link the places that get a label, so that a later step which changes one changes all.
            labels:
              type: object
              additionalProperties:
                type: string
            includeTemplates:
              type: boolean
              description: Also label pod templates.
            includeSelectors:
              type: boolean
              description: Also label pod templates and selectors. A workload's selector cannot change once it is deployed.
            fieldSpecs:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: Exactly the fields to label, instead of the choices above.
            likeKpt:
              type: boolean
              description: In a selector that is never created, such as a NetworkPolicy's, change only the keys that it has. Do not create a pod template in a workload that has none.
          additionalProperties: false
  - group: krm
    names:
      kind: AnnotationsTransformer
    description: Adds annotations to resources and to the pod templates of workloads. A second run changes nothing.
    publisher: krm
    tags:
    - annotations
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/annotations/README.md
      examples:
      - functions/krm_functions/annotations/example
      runtime:
        container:
          image: localhost/krm/annotations:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Add annotations.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            likeKustomize:
              type: boolean
              description: Link the places that get a pair, so that a later step which changes one changes all.
            annotations:
              type: object
              additionalProperties:
                type: string
            fieldSpecs:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: Exactly the fields to annotate. By default `metadata` and the templates of workloads.
          additionalProperties: false
  - group: krm
    names:
      kind: PrefixSuffixTransformer
    description: 'Puts a prefix or a suffix on names, and references follow. Namespaces, CRDs and APIServices keep their names. It is not idempotent: each run adds the affix again.'
    publisher: krm
    tags:
    - name-affix
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/name_affix/README.md
      examples:
      - functions/krm_functions/name_affix/example
      runtime:
        container:
          image: localhost/krm/name-affix:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Add a prefix, a suffix or both.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            prefix:
              type: string
            suffix:
              type: string
            fieldSpecs:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: The fields to change; `metadata/name` by default.
            likeKustomize:
              type: boolean
              description: Write a result such as `123` as a number, where the old value had no quotes.
          additionalProperties: false
  - group: krm
    names:
      kind: ReplicaCountTransformer
    description: Sets the number of replicas of the workloads with a name. It fails if there is none. A second run changes nothing.
    publisher: krm
    tags:
    - replicas
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/replicas/README.md
      examples:
      - functions/krm_functions/replicas/example
      runtime:
        container:
          image: localhost/krm/replicas:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Scale every workload with a name.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            replica:
              type: object
              properties:
                name:
                  type: string
                  description: The workload's current name, or an earlier one.
                count:
                  type: integer
              additionalProperties: false
            fieldSpecs:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: The fields that hold the count. By default those of the built-in workloads.
          required:
          - replica
          additionalProperties: false
  - group: krm
    names:
      kind: PatchTransformer
    description: 'Applies a strategic merge patch or a JSON 6902 patch. It is not idempotent in general: a patch that appends, removes or renames does so again, or fails.'
    publisher: krm
    tags:
    - patch
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/patch/README.md
      examples:
      - functions/krm_functions/patch/example
      runtime:
        container:
          image: localhost/krm/patch:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Apply a strategic merge patch or a JSON 6902 patch.
          properties:
            path:
              type: string
              description: A file with the patch.
            patch:
              type: string
              description: 'The patch itself: objects for a strategic merge, or a list of JSON 6902 operations.'
            target:
              type: object
              description: What to patch. Without it, a strategic merge patch finds the object that it names.
              properties:
                group:
                  type: string
                version:
                  type: string
                kind:
                  type: string
                name:
                  type: string
                namespace:
                  type: string
                labelSelector:
                  type: string
                  description: In Kubernetes' selector syntax, such as `app=web,tier in (a,b)`.
                annotationSelector:
                  type: string
                  description: The same, on annotations.
              additionalProperties: false
            options:
              type: object
              properties:
                allowNameChange:
                  type: boolean
                  description: Let a strategic merge patch rename its target.
                allowKindChange:
                  type: boolean
              additionalProperties: false
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            likeKustomize:
              type: boolean
              description: Let a JSON patch forget how each scalar was written, and a merge retype a name such as `123`.
          additionalProperties: false
  - group: krm
    names:
      kind: ReplacementTransformer
    description: 'Copies a value from one resource into fields of others. The source may be a local-config item. It is not idempotent in general: an `index` beyond the last piece appends again, and a renamed target is no longer selected.'
    publisher: krm
    tags:
    - replacements
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/replacements/README.md
      examples:
      - functions/krm_functions/replacements/example
      runtime:
        container:
          image: localhost/krm/replacements:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Apply replacements, in order.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            replacements:
              type: array
              items:
                type: object
                properties:
                  path:
                    type: string
                    description: A file with one replacement or a list of them, instead of the other fields.
                  source:
                    type: object
                    properties:
                      group:
                        type: string
                      version:
                        type: string
                      kind:
                        type: string
                      name:
                        type: string
                      namespace:
                        type: string
                      fieldPath:
                        type: string
                        description: The field to copy; `metadata.name` by default.
                      options:
                        type: object
                        properties:
                          delimiter:
                            type: string
                            description: Split the value with this, and use only the piece at `index`.
                          index:
                            type: integer
                          encoding:
                            type: string
                            description: Accepted and ignored, as in kustomize.
                          create:
                            type: boolean
                            description: Create a target field that is missing.
                        additionalProperties: false
                    additionalProperties: false
                  sourceValue:
                    type: string
                    description: A fixed value, instead of `source`.
                  targets:
                    type: array
                    items:
                      type: object
                      properties:
                        select:
                          type: object
                          description: Picks resources. The first five fields are anchored RE2 patterns; an absent one matches anything.
                          properties:
                            group:
                              type: string
                            version:
                              type: string
                            kind:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                            labelSelector:
                              type: string
                              description: In Kubernetes' selector syntax, such as `app=web,tier in (a,b)`.
                            annotationSelector:
                              type: string
                              description: The same, on annotations.
                          additionalProperties: false
                        reject:
                          type: array
                          items:
                            type: object
                            description: Picks resources. The first five fields are anchored RE2 patterns; an absent one matches anything.
                            properties:
                              group:
                                type: string
                              version:
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
                              namespace:
                                type: string
                              labelSelector:
                                type: string
                                description: In Kubernetes' selector syntax, such as `app=web,tier in (a,b)`.
                              annotationSelector:
                                type: string
                                description: The same, on annotations.
                            additionalProperties: false
                        fieldPaths:
                          type: array
                          items:
                            type: string
                          description: The fields to write; `metadata.name` by default.
                        options:
                          type: object
                          properties:
                            delimiter:
                              type: string
                              description: Split the value with this, and use only the piece at `index`.
                            index:
                              type: integer
                            encoding:
                              type: string
                              description: Accepted and ignored, as in kustomize.
                            create:
                              type: boolean
                              description: Create a target field that is missing.
                          additionalProperties: false
                      required:
                      - select
                      additionalProperties: false
                additionalProperties: false
            skipMissingFields:
              type: boolean
              description: Warn of a target that lacks the field and go on, instead of failing.
            likeKustomize:
              type: boolean
              description: Give a created field the type that its text suggests, so that the string "123" becomes a number.
          additionalProperties: false
  - group: krm
    names:
      kind: VarTransformer
    description: 'Expands `$(NAME)` with values taken from resources. kustomize has deprecated this; prefer `replacements`. It is not idempotent: a second run takes an escaped `$$(NAME)`, which the first turned into `$(NAME)`, for a variable.'
    publisher: krm
    tags:
    - vars
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/vars/README.md
      examples:
      - functions/krm_functions/vars/example
      runtime:
        container:
          image: localhost/krm/vars:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Expand variables.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            vars:
              type: array
              items:
                type: object
                properties:
                  name:
                    type: string
                  objref:
                    type: object
                    properties:
                      group:
                        type: string
                      version:
                        type: string
                      kind:
                        type: string
                      apiVersion:
                        type: string
                      name:
                        type: string
                      namespace:
                        type: string
                    additionalProperties: false
                  fieldref:
                    type: object
                    properties:
                      fieldPath:
                        type: string
                        description: '`metadata.name` by default.'
                    additionalProperties: false
                additionalProperties: false
            phase:
              type: string
              enum:
              - both
              - bind
              - expand
              description: '`krm build` binds each variable to its object in its own layer, and expands all at the end.'
            fieldSpecs:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: The fields to expand in. By default kustomize's `varReference` table.
          additionalProperties: false
  - group: krm
    names:
      kind: HashTransformer
    description: 'Puts a hash of its content on the name of a resource, and references follow. It hashes what a generator marked for that, and what `target` selects. It is not idempotent: a selected name gets another hash on each run.'
    publisher: krm
    tags:
    - name-hash
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/name_hash/README.md
      examples:
      - functions/krm_functions/name_hash/example
      runtime:
        container:
          image: localhost/krm/name-hash:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Hash the names of the resources that a generator marked for it.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            target:
              type: object
              description: Also hash these.
              properties:
                group:
                  type: string
                version:
                  type: string
                kind:
                  type: string
                name:
                  type: string
                namespace:
                  type: string
                labelSelector:
                  type: string
                  description: In Kubernetes' selector syntax, such as `app=web,tier in (a,b)`.
                annotationSelector:
                  type: string
                  description: The same, on annotations.
              additionalProperties: false
            likeKustomize:
              type: boolean
              description: Leave the mark on, so that the end of a build hashes the name again.
          additionalProperties: false
  - group: krm
    names:
      kind: NameReferenceTransformer
    description: Points references at the current names of resources that were renamed, hashed or moved, and warns about those in fields that it does not know. It reads the old names from kustomize's annotations `previousNames`, `previousNamespaces` and `previousKinds`, under `internal.config.kubernetes.io/`.
    publisher: krm
    tags:
    - name-reference
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/name_reference/README.md
      examples:
      - functions/krm_functions/name_reference/example
      runtime:
        container:
          image: localhost/krm/name-reference:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Repair references, using the name history that the items carry.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            nameReference:
              type: array
              items:
                type: object
                description: A type, and the fields that hold the name of a resource of that type.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  fieldSpecs:
                    type: array
                    items:
                      type: object
                      description: A field of the resources of a type. An absent group, version or kind matches any.
                      properties:
                        group:
                          type: string
                        version:
                          type: string
                        kind:
                          type: string
                        path:
                          type: string
                          description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                        create:
                          type: boolean
                          description: Create the field when it is missing.
                      additionalProperties: false
                additionalProperties: false
              description: Fields that hold a name, besides those that kustomize knows.
            likeKustomize:
              type: boolean
              description: Write a name or namespace such as `123` as a number, where the old one had no quotes.
          additionalProperties: false
  - group: krm
    names:
      kind: SortOrderTransformer
    description: 'Sorts resources as kustomize prints them: by kind, so that what others depend on comes first, then by namespace and name. It is for pipes, since kustomize and kpt keep an order of their own. A second run changes nothing.'
    publisher: krm
    tags:
    - sort
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/sort/README.md
      examples:
      - functions/krm_functions/sort/example
      runtime:
        container:
          image: localhost/krm/sort:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Sort by kind, then by namespace and name.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            sortOptions:
              type: object
              properties:
                order:
                  type: string
                  enum:
                  - legacy
                  - fifo
                  description: '`legacy` sorts by kind, namespace and name; `fifo` keeps the order of the input.'
                legacySortOptions:
                  type: object
                  properties:
                    orderFirst:
                      type: array
                      items:
                        type: string
                    orderLast:
                      type: array
                      items:
                        type: string
                  additionalProperties: false
                  description: The kinds to put first and last, instead of the usual ones.
              required:
              - order
              additionalProperties: false
          additionalProperties: false
  - group: krm
    names:
      kind: ValueAddTransformer
    description: 'Writes one value into fields, whole or as one part of a path. It is not idempotent: with `filePathPosition`, each run inserts the part again.'
    publisher: krm
    tags:
    - value-add
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/value_add/README.md
      examples:
      - functions/krm_functions/value_add/example
      runtime:
        container:
          image: localhost/krm/value-add:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Add a value.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            value:
              type: string
              description: Under `krm build`, the name of the kustomization's folder by default.
            targets:
              type: array
              items:
                type: object
                properties:
                  selector:
                    type: object
                    description: Picks resources. The first five fields are anchored RE2 patterns; an absent one matches anything.
                    properties:
                      group:
                        type: string
                      version:
                        type: string
                      kind:
                        type: string
                      name:
                        type: string
                      namespace:
                        type: string
                      labelSelector:
                        type: string
                        description: In Kubernetes' selector syntax, such as `app=web,tier in (a,b)`.
                      annotationSelector:
                        type: string
                        description: The same, on annotations.
                    additionalProperties: false
                  fieldPath:
                    type: string
                    description: Field names joined by `/`. What is missing is created.
                  filePathPosition:
                    type: integer
                    description: Treat the field as a path, and insert the value as its part with this number, from 1.
                required:
                - fieldPath
                additionalProperties: false
            targetFilePath:
              type: string
              description: A file with more `targets`.
            likeKustomize:
              type: boolean
              description: Write a value such as `123` as a number, where the old one had no quotes.
          required:
          - value
          additionalProperties: false
  - group: krm
    names:
      kind: IAMPolicyGenerator
    description: Generates a ServiceAccount that is bound to a Google service account, for GKE's Workload Identity. Outside kustomize it marks the ServiceAccount with `krm/generated` and replaces it on the next run, so a second run changes nothing.
    publisher: krm
    tags:
    - iam-policy-generator
    - generator
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/iam_policy_generator/README.md
      examples:
      - functions/krm_functions/iam_policy_generator/example
      runtime:
        container:
          image: localhost/krm/iam-policy-generator:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Generate an annotated ServiceAccount.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            cloud:
              type: string
              enum:
              - gke
            kubernetesService:
              type: object
              properties:
                name:
                  type: string
                namespace:
                  type: string
              required:
              - name
              additionalProperties: false
              description: The Kubernetes ServiceAccount to generate.
            serviceAccount:
              type: object
              properties:
                name:
                  type: string
                projectId:
                  type: string
              additionalProperties: false
              description: The cloud's service account.
          required:
          - cloud
          - kubernetesService
          - serviceAccount
          additionalProperties: false
  - group: krm
    names:
      kind: FluxSubstitution
    description: 'Replaces `${variables}` as the `postBuild` of a Flux Kustomization does: each object is printed, the text is substituted, and the result is read again as YAML 1.1.'
    publisher: krm
    tags:
    - flux-substitute
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/flux_substitute/README.md
      examples:
      - functions/krm_functions/flux_substitute/example
      runtime:
        container:
          image: localhost/krm/flux-substitute:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Substitute variables.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            substitute:
              type: object
              additionalProperties:
                type: string
              description: Variables by name. They win over those of `substituteFrom`.
            substituteFrom:
              type: array
              items:
                type: object
                properties:
                  kind:
                    type: string
                    enum:
                    - ConfigMap
                    - Secret
                  name:
                    type: string
                  optional:
                    type: boolean
                required:
                - kind
                - name
                additionalProperties: false
              description: ConfigMaps and Secrets whose keys are variables. A later one wins.
            substituteStrategy:
              type: string
              enum:
              - WithVariables
              - Always
              description: With `WithVariables`, nothing is substituted unless there is at least one variable.
            namespace:
              type: string
              description: Where the objects of `substituteFrom` are. By default, in any namespace.
            strict:
              type: boolean
              description: Fail on an unset variable that has no default, instead of warning.
            laxOperators:
              type: boolean
              description: As in Flux 2.8, `strict` lets an unset variable pass if an operator is applied to it.
            secretVariables:
              type: array
              items:
                type: string
              description: 'Set by `krm flux build`: the variables in `substitute` that came from a Secret.'
          additionalProperties: false
  - group: krm
    names:
      kind: HelmChartInflationGenerator
    description: 'Renders a Helm chart with `helm template` and adds its resources. It needs `helm` on PATH and the chart''s files, and a network if it has to pull the chart. It is not idempotent: a chart can print random values.'
    publisher: krm
    tags:
    - helm-chart
    - generator
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/helm_chart/README.md
      examples:
      - functions/krm_functions/helm_chart/example
      runtime:
        container:
          image: localhost/krm/helm-chart:0.1.0
          requireNetwork: true
          requireStorageMount: true
      schema:
        openAPIV3Schema:
          type: object
          description: Render a Helm chart with `helm template`.
          properties:
            name:
              type: string
              description: 'The chart: a folder in `chartHome`, or a chart in `repo`.'
            version:
              type: string
              description: The version to pull.
            repo:
              type: string
              description: A chart repository or an `oci://` registry, from which a missing chart is pulled.
            devel:
              type: boolean
              description: Let the pull choose a pre-release.
            releaseName:
              type: string
            nameTemplate:
              type: string
              description: A template for the name of the release.
            namespace:
              type: string
              description: '`.Release.Namespace`. Only the chart''s own templates put it on the resources.'
            valuesFile:
              type: string
              description: A file of values; the chart's `values.yaml` by default.
            valuesInline:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            valuesMerge:
              type: string
              enum:
              - ""
              - override
              - merge
              - replace
              description: With `override`, the default, `valuesInline` beats `valuesFile`; with `merge` it loses; with `replace` the file is not read.
            additionalValuesFiles:
              type: array
              items:
                type: string
              description: More files of values, each beating all before it.
            includeCRDs:
              type: boolean
              description: Also print the chart's `crds` folder.
            skipHooks:
              type: boolean
            skipTests:
              type: boolean
            apiVersions:
              type: array
              items:
                type: string
              description: For `.Capabilities.APIVersions`.
            kubeVersion:
              type: string
              description: For `.Capabilities.KubeVersion`.
            debug:
              type: boolean
              description: Pass `--debug` to helm.
            chartHome:
              type: string
              description: The folder that holds the charts, and into which missing ones are pulled; `charts` by default.
            configHome:
              type: string
              description: Helm's own configuration, cache and data; an empty temporary folder by default.
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
          additionalProperties: false
  - group: krm
    names:
      kind: FluxValidator
    description: Checks the Flux Kustomizations among the items and reports every violation with its file, line and field. It changes nothing. Flux's CRD decides if it is among the items, and otherwise the one that ships with `krm`.
    publisher: krm
    tags:
    - flux-validate
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/flux_validate/README.md
      examples:
      - functions/krm_functions/flux_validate/example
      runtime:
        container:
          image: localhost/krm/flux-validate:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            profile:
              type: string
              enum:
              - upstream
              - recommended
              - strict
              description: Which rules to check. Each profile has the rules of those before it.
            advisory:
              type: boolean
              description: Only warn about rules beyond `upstream`, and only note `spec.resources`.
            rendered:
              type: boolean
              description: Variables have been substituted already, so judge a value that holds `${VAR}` as it stands.
          additionalProperties: false
  - group: krm
    names:
      kind: FluxCrdHardener
    description: Adds the rules of a profile to Flux's Kustomization CRD, as OpenAPI constraints and CEL rules, so that the API server enforces them. `flux install --export` prints the CRD. Other items pass through.
    publisher: krm
    tags:
    - flux-harden-crd
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/flux_harden_crd/README.md
      examples:
      - functions/krm_functions/flux_harden_crd/example
      runtime:
        container:
          image: localhost/krm/flux-harden-crd:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            profile:
              type: string
              enum:
              - upstream
              - recommended
              - strict
              description: Which rules to add. `upstream` has none that the CRD lacks.
          additionalProperties: false
  - group: krm
    names:
      kind: KubernetesValidator
    description: Reports each item that the Kubernetes API server would refuse, with its file, line and field. It needs no cluster and changes nothing.
    publisher: krm
    tags:
    - validate
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/validate/README.md
      examples:
      - functions/krm_functions/validate/example
      runtime:
        container:
          image: localhost/krm/validate:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            kubeVersion:
              type: string
              description: The Kubernetes version to validate against, such as "1.33". By default the newest that krm knows.
            featureGates:
              anyOf:
              - type: object
                additionalProperties:
                  type: boolean
              - type: array
                items:
                  type: string
              description: 'The feature gates that the API server has switched on or off, such as `HPAScaleToZero: true`.'
            schemas:
              type: array
              items:
                type: string
              description: 'Catalogs of JSON Schemas for custom kinds: folders, URLs, or templates as kubeconform takes them.'
            skipKinds:
              type: array
              items:
                type: string
              description: Kinds not to validate, as `Kind` or `apiVersion/Kind`.
            ignoreUnknownFields:
              type: boolean
              description: Do not report the fields that a schema lacks.
            requireSchemas:
              type: boolean
              description: Make a kind without a schema an error.
          additionalProperties: false
  - group: krm
    names:
      kind: ReferenceValidator
    description: 'Reports the references between objects that lead nowhere: a missing object, key, port or namespace, a selector that matches nothing, an address that cannot resolve, a cycle of `dependsOn`. It changes nothing.'
    publisher: krm
    tags:
    - check-references
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/check_references/README.md
      examples:
      - functions/krm_functions/check_references/example
      runtime:
        container:
          image: localhost/krm/check-references:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            complete:
              type: boolean
              description: Whether the items are all that git has for the cluster, apart from the units that are out of sight.
            existing:
              type: array
              items:
                type: string
              description: What the cluster has beside the items, as `Kind/name` or `Kind/namespace/name`, with `*` for any.
            units:
              type: array
              items:
                type: object
                description: What a controller reconciles as one, such as a Flux Kustomization or an Application.
                properties:
                  title:
                    type: string
                    description: What messages call the unit.
                  kind:
                    type: string
                    description: The kind of the declaration, if that is not among the items.
                  declaration:
                    type: integer
                    description: The index of the item that declares the unit.
                  items:
                    type: array
                    items:
                      type: integer
                    description: The indexes of the items that the unit applies.
                  outOfSight:
                    type: boolean
                    description: Whether the unit applies more than `items`, or failed.
                  variables:
                    type: array
                    items:
                      type: string
                    description: The names of the Flux variables that the unit takes from ConfigMaps and Secrets.
                  unknownVariables:
                    type: array
                    items:
                      type: string
                    description: The variables without a default that were left as `${NAME}`, since only the cluster has them.
                required:
                - title
                additionalProperties: false
              description: 'Set by `krm check`: which unit applies each item, and which units are out of sight.'
            references:
              type: array
              items:
                type: object
                description: A field that names another object.
                properties:
                  group:
                    type: string
                    description: The API group of the objects that have the field.
                  kind:
                    type: string
                    description: The kind of the objects that have the field, or `*` for every kind of the group.
                  path:
                    type: string
                    description: The keys down to the name, joined by dots. Lists are entered, and `**` stands for any keys. If the last key is `name`, then `kind`, `namespace`, `key`, `port` and `sectionName` beside it count too. A backslash keeps a dot within a key.
                  target:
                    type: string
                    description: The kind that is named, unless a `kind` beside the name says otherwise.
                  optional:
                    type: boolean
                    description: Whether the object works without the target.
                required:
                - kind
                - path
                additionalProperties: false
              description: Fields that name other objects, beside the built-in ones.
            expected:
              type: array
              items:
                type: string
              description: The objects whose absence is a mistake, as `Kind/namespace/name`.
            added:
              type: array
              items:
                type: string
              description: The objects that only a change refers to, as `Kind/namespace/name`.
            pathless:
              type: array
              items:
                type: string
              description: The ImageUpdateAutomations whose `update.path` their source lacks, as `Kind/namespace/name`.
            files:
              type: array
              items:
                type: string
              description: Patches and kustomizations to search for `$imagepolicy` markers, beside the items' own files.
          additionalProperties: false
  - group: krm
    names:
      kind: OwnershipValidator
    description: 'Reports what is claimed twice: an object with two owners, a host and path, a load balancer''s address, a node port, a ReadWriteOnce claim, and `replicas` beside an autoscaler. It changes nothing.'
    publisher: krm
    tags:
    - check-ownership
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/check_ownership/README.md
      examples:
      - functions/krm_functions/check_ownership/example
      runtime:
        container:
          image: localhost/krm/check-ownership:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            complete:
              type: boolean
              description: Whether the items are all that git has for the cluster, apart from the units that are out of sight.
            existing:
              type: array
              items:
                type: string
              description: What the cluster has beside the items, as `Kind/name` or `Kind/namespace/name`, with `*` for any.
            units:
              type: array
              items:
                type: object
                description: What a controller reconciles as one, such as a Flux Kustomization or an Application.
                properties:
                  title:
                    type: string
                    description: What messages call the unit.
                  kind:
                    type: string
                    description: The kind of the declaration, if that is not among the items.
                  declaration:
                    type: integer
                    description: The index of the item that declares the unit.
                  items:
                    type: array
                    items:
                      type: integer
                    description: The indexes of the items that the unit applies.
                  outOfSight:
                    type: boolean
                    description: Whether the unit applies more than `items`, or failed.
                  variables:
                    type: array
                    items:
                      type: string
                    description: The names of the Flux variables that the unit takes from ConfigMaps and Secrets.
                  unknownVariables:
                    type: array
                    items:
                      type: string
                    description: The variables without a default that were left as `${NAME}`, since only the cluster has them.
                required:
                - title
                additionalProperties: false
              description: 'Set by `krm check`: which unit applies each item, and which units are out of sight.'
          additionalProperties: false
  - group: krm
    names:
      kind: AdmissionValidator
    description: 'Reports what the API server''s admission would refuse: pods and pod templates that fall short of their namespace''s Pod Security level, and objects that a ValidatingAdmissionPolicy among the items denies. It changes nothing.'
    publisher: krm
    tags:
    - check-admission
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/check_admission/README.md
      examples:
      - functions/krm_functions/check_admission/example
      runtime:
        container:
          image: localhost/krm/check-admission:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            complete:
              type: boolean
              description: Whether the items are all that git has for the cluster, apart from the units that are out of sight.
            existing:
              type: array
              items:
                type: string
              description: What the cluster has beside the items, as `Kind/name` or `Kind/namespace/name`, with `*` for any.
            units:
              type: array
              items:
                type: object
                description: What a controller reconciles as one, such as a Flux Kustomization or an Application.
                properties:
                  title:
                    type: string
                    description: What messages call the unit.
                  kind:
                    type: string
                    description: The kind of the declaration, if that is not among the items.
                  declaration:
                    type: integer
                    description: The index of the item that declares the unit.
                  items:
                    type: array
                    items:
                      type: integer
                    description: The indexes of the items that the unit applies.
                  outOfSight:
                    type: boolean
                    description: Whether the unit applies more than `items`, or failed.
                  variables:
                    type: array
                    items:
                      type: string
                    description: The names of the Flux variables that the unit takes from ConfigMaps and Secrets.
                  unknownVariables:
                    type: array
                    items:
                      type: string
                    description: The variables without a default that were left as `${NAME}`, since only the cluster has them.
                required:
                - title
                additionalProperties: false
              description: 'Set by `krm check`: which unit applies each item, and which units are out of sight.'
            kubeVersion:
              type: string
              description: The cluster's Kubernetes version, such as "1.33". It decides what Pod Security's `latest` means.
            policies:
              type: array
              items:
                type: object
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
              description: Policies that the cluster lacks, with their bindings and parameters. One without a binding denies.
          additionalProperties: false
  - group: krm
    names:
      kind: SetNamespace
    description: Replaces the namespaces of a package, as kpt's function of this name does. A second run changes nothing.
    publisher: krm
    tags:
    - set-namespace
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/set_namespace/README.md
      examples:
      - functions/krm_functions/set_namespace/example
      runtime:
        container:
          image: localhost/krm/set-namespace:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Replace namespaces.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            namespace:
              type: string
            namespaceMatcher:
              type: string
              description: Replace only this namespace.
          required:
          - namespace
          additionalProperties: false
  - group: krm
    names:
      kind: SetImage
    description: Sets the name, tag or digest of an image, with the config of kpt's function of this name. A second run changes nothing.
    publisher: krm
    tags:
    - set-image
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/set_image/README.md
      examples:
      - functions/krm_functions/set_image/example
      runtime:
        container:
          image: localhost/krm/set-image:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Set the name, tag or digest of an image.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            image:
              type: object
              properties:
                name:
                  type: string
                  description: The image to change, without tag or digest. It is a regular expression.
                newName:
                  type: string
                newTag:
                  type: string
                tagSuffix:
                  type: string
                  description: Added to the tag, unless `newTag` or `digest` is given.
                digest:
                  type: string
              additionalProperties: false
            additionalImageFields:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: More fields that hold an image.
          required:
          - image
          additionalProperties: false
  - group: krm
    names:
      kind: SetLabels
    description: Sets labels on resources, their templates and their selectors, as kpt's function of this name does. A second run changes nothing.
    publisher: krm
    tags:
    - set-labels
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/set_labels/README.md
      examples:
      - functions/krm_functions/set_labels/example
      runtime:
        container:
          image: localhost/krm/set-labels:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Set labels on resources, their templates and their selectors.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            labels:
              type: object
              additionalProperties:
                type: string
          required:
          - labels
          additionalProperties: false
  - group: krm
    names:
      kind: SetAnnotations
    description: Sets annotations on resources and their pod templates, as kpt's function of this name does. A second run changes nothing.
    publisher: krm
    tags:
    - set-annotations
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/set_annotations/README.md
      examples:
      - functions/krm_functions/set_annotations/example
      runtime:
        container:
          image: localhost/krm/set-annotations:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Set annotations on resources and their templates.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            annotations:
              type: object
              additionalProperties:
                type: string
            additionalAnnotationFields:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: More maps to write the annotations into.
            fieldSpecs:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: The old name of `additionalAnnotationFields`.
          additionalProperties: false
  - group: krm
    names:
      kind: ApplyReplacements
    description: 'Copies a value from one item of a package into fields of others, with the config of kpt''s function of this name. It is not idempotent in general: a replacement may add a piece to a text, or change its own source.'
    publisher: krm
    tags:
    - apply-replacements
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/apply_replacements/README.md
      examples:
      - functions/krm_functions/apply_replacements/example
      runtime:
        container:
          image: localhost/krm/apply-replacements:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Apply replacements, in order.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            replacements:
              type: array
              items:
                type: object
                properties:
                  path:
                    type: string
                    description: A file with one replacement or a list of them, instead of the other fields.
                  source:
                    type: object
                    properties:
                      group:
                        type: string
                      version:
                        type: string
                      kind:
                        type: string
                      name:
                        type: string
                      namespace:
                        type: string
                      fieldPath:
                        type: string
                        description: The field to copy; `metadata.name` by default.
                      options:
                        type: object
                        properties:
                          delimiter:
                            type: string
                            description: Split the value with this, and use only the piece at `index`.
                          index:
                            type: integer
                          encoding:
                            type: string
                            description: Accepted and ignored, as in kustomize.
                          create:
                            type: boolean
                            description: Create a target field that is missing.
                        additionalProperties: false
                    additionalProperties: false
                  sourceValue:
                    type: string
                    description: A fixed value, instead of `source`.
                  targets:
                    type: array
                    items:
                      type: object
                      properties:
                        select:
                          type: object
                          description: Picks resources. The first five fields are anchored RE2 patterns; an absent one matches anything.
                          properties:
                            group:
                              type: string
                            version:
                              type: string
                            kind:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                            labelSelector:
                              type: string
                              description: In Kubernetes' selector syntax, such as `app=web,tier in (a,b)`.
                            annotationSelector:
                              type: string
                              description: The same, on annotations.
                          additionalProperties: false
                        reject:
                          type: array
                          items:
                            type: object
                            description: Picks resources. The first five fields are anchored RE2 patterns; an absent one matches anything.
                            properties:
                              group:
                                type: string
                              version:
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
                              namespace:
                                type: string
                              labelSelector:
                                type: string
                                description: In Kubernetes' selector syntax, such as `app=web,tier in (a,b)`.
                              annotationSelector:
                                type: string
                                description: The same, on annotations.
                            additionalProperties: false
                        fieldPaths:
                          type: array
                          items:
                            type: string
                          description: The fields to write; `metadata.name` by default.
                        options:
                          type: object
                          properties:
                            delimiter:
                              type: string
                              description: Split the value with this, and use only the piece at `index`.
                            index:
                              type: integer
                            encoding:
                              type: string
                              description: Accepted and ignored, as in kustomize.
                            create:
                              type: boolean
                              description: Create a target field that is missing.
                          additionalProperties: false
                      required:
                      - select
                      additionalProperties: false
                additionalProperties: false
          required:
          - replacements
          additionalProperties: false
  - group: krm
    names:
      kind: ApplySetters
    description: Sets the fields that have a `# kpt-set:` comment, as kpt's function of this name does. A second run changes nothing.
    publisher: krm
    tags:
    - apply-setters
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/apply_setters/README.md
      examples:
      - functions/krm_functions/apply_setters/example
      runtime:
        container:
          image: localhost/krm/apply-setters:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Give the setters their values.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            setters:
              type: object
              additionalProperties:
                type: string
              description: The value of each setter. That of a list is its YAML text.
          required:
          - setters
          additionalProperties: false
  - group: krm
    names:
      kind: EnsureNameSubstring
    description: Puts a prefix or a suffix on every name that does not contain it yet, as kpt's function of this name does. References and `config.kubernetes.io/depends-on` follow. A second run changes nothing.
    publisher: krm
    tags:
    - ensure-name-substring
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/ensure_name_substring/README.md
      examples:
      - functions/krm_functions/ensure_name_substring/example
      runtime:
        container:
          image: localhost/krm/ensure-name-substring:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Add a text to every name that does not contain it yet.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            substring:
              type: string
            editMode:
              type: string
              enum:
              - ""
              - prepend
              - append
            additionalNameFields:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: Fields to change besides `metadata.name`.
            fieldSpecs:
              type: array
              items:
                type: object
                description: A field of the resources of a type. An absent group, version or kind matches any.
                properties:
                  group:
                    type: string
                  version:
                    type: string
                  kind:
                    type: string
                  path:
                    type: string
                    description: Field names joined by `/`. Lists on the way are entered; `\/` is a literal slash.
                  create:
                    type: boolean
                    description: Create the field when it is missing.
                additionalProperties: false
              description: The old name of `additionalNameFields`.
          required:
          - substring
          additionalProperties: false
  - group: krm
    names:
      kind: StarlarkRun
    description: Runs a Starlark script that reads and edits the items, as kpt's function of this name does. It is not idempotent unless the script is.
    publisher: krm
    tags:
    - starlark
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/starlark/README.md
      examples:
      - functions/krm_functions/starlark/example
      runtime:
        container:
          image: localhost/krm/starlark:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Run a script that reads and edits `ctx.resource_list`.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            source:
              type: string
              description: The script.
            params:
              x-kubernetes-preserve-unknown-fields: true
              description: Any data, which the script finds in `ctx.resource_list["functionConfig"]["params"]`.
            data:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: The pairs of a ConfigMap, which the script finds under `data`.
          required:
          - source
          additionalProperties: false
  - group: krm
    names:
      kind: Kubeconform
    description: Validates the items under the config of kpt's `kubeconform` and `kubeval`, and changes nothing. The work is done by [`validate`](../validate/README.md), which also knows the API server's rules that no schema holds.
    publisher: krm
    tags:
    - kubeconform
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/kubeconform/README.md
      examples:
      - functions/krm_functions/kubeconform/example
      runtime:
        container:
          image: localhost/krm/kubeconform:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Validate the items against their schemas.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            strict:
              type: boolean
              description: Refuse the fields that a schema lacks.
            ignoreMissingSchemas:
              type: boolean
              description: Let a kind without a schema pass.
            skipKinds:
              type: array
              items:
                type: string
              description: Kinds not to validate, as `Kind` or `apiVersion/Kind`.
            schemas:
              type: array
              items:
                type: string
              description: 'Catalogs of JSON Schemas for custom kinds: folders, URLs or templates.'
            kubeVersion:
              type: string
              description: The Kubernetes version to validate against. By default the newest that krm knows.
          additionalProperties: false
  - group: krm
    names:
      kind: SearchReplace
    description: Finds fields by their value, path or file, and sets their value or their comment, as kpt's function of this name does. It is not idempotent if the new value matches again.
    publisher: krm
    tags:
    - search-replace
    - transformer
    versions:
    - name: v1
      idempotent: false
      usage: functions/krm_functions/search_replace/README.md
      examples:
      - functions/krm_functions/search_replace/example
      runtime:
        container:
          image: localhost/krm/search-replace:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Find the fields for which all the `by-` fields hold, and apply the `put-` fields to them.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
            by-value:
              type: string
              description: The whole value.
            by-value-regex:
              type: string
              description: A regular expression that occurs in the value.
            by-path:
              type: string
              description: The field's path, in which `*` is one key, `**` any number of keys, and `[*]` any index.
            by-file-path:
              type: string
              description: A glob for the item's file.
            put-value:
              type: string
              description: The new value. `${1}` is the first group of `by-value-regex`.
            put-comment:
              type: string
              description: The new comment on the field's line, with groups as in `put-value`.
          additionalProperties: false
  - group: krm
    names:
      kind: ListSetters
    description: Reports each setter of a package with its value, type and number of uses, as kpt's function of this name does. It changes nothing.
    publisher: krm
    tags:
    - list-setters
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/list_setters/README.md
      examples:
      - functions/krm_functions/list_setters/example
      runtime:
        container:
          image: localhost/krm/list-setters:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: List the setters. There is nothing to set.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
          additionalProperties: false
  - group: krm
    names:
      kind: RemoveLocalConfigResources
    description: 'Removes the items that have the annotation `config.kubernetes.io/local-config: "true"`, as kpt''s function of this name does. A second run changes nothing.'
    publisher: krm
    tags:
    - remove-local-config-resources
    - transformer
    versions:
    - name: v1
      idempotent: true
      usage: functions/krm_functions/remove_local_config_resources/README.md
      examples:
      - functions/krm_functions/remove_local_config_resources/example
      runtime:
        container:
          image: localhost/krm/remove-local-config-resources:0.1.0
      schema:
        openAPIV3Schema:
          type: object
          description: Remove the local-config items. There is nothing to set.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
            crds:
              type: array
              items:
                anyOf:
                - type: string
                - type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
              description: 'Files of CustomResourceDefinitions, or such objects: the scope, merge keys and scale path of kinds.'
            openapi:
              type: object
              additionalProperties:
                x-kubernetes-preserve-unknown-fields: true
              description: '`{path: FILE}` of an OpenAPI document as a cluster serves it, or the document: scope and merge keys.'
          additionalProperties: false
